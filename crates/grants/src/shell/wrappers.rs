//! Programs that run another. A grant never looks through them, and a deny rule always does.

use super::{Script, Word, base_name, parse};

const WRAPPERS: [&str; 20] = [
    "env", "sudo", "doas", "timeout", "time", "nice", "ionice", "nohup", "setsid", "stdbuf", "xargs", "command",
    "builtin", "exec", "watch", "find", "flock", "npx", "uvx", "busybox",
];
const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "dash", "ksh", "fish", "eval"];
const MOST_LAYERS: u8 = 3;
/// How many of a wrapper's own words may come before the command.
const MOST_OPTIONS: usize = 24;

pub(crate) fn runs_another(program: &str) -> bool {
    WRAPPERS.contains(&base_name(program)) || SHELLS.contains(&base_name(program))
}

/// The script, with every command that its wrappers may run.
pub(crate) fn unwrap(script: &Script) -> Script {
    let mut all = script.clone();
    add_wrapped(script, MOST_LAYERS, &mut all);
    all
}

fn add_wrapped(script: &Script, layers: u8, all: &mut Script) {
    let is =
        |list: &[&str], words: &[Word]| words.first().is_some_and(|program| list.contains(&base_name(&program.text)));
    for words in &script.commands {
        let tails = (1..words.len().min(MOST_OPTIONS))
            .filter_map(|skipped| words.get(skipped..))
            .filter(|_| is(&WRAPPERS, words));
        all.commands.extend(tails.clone().map(<[Word]>::to_vec));
        for shell in tails.chain([words.as_slice()]).filter(|words| is(&SHELLS, words)) {
            let mut code: Vec<&str> = shell.iter().skip(1).map(|word| word.text.as_str()).collect();
            if !is(&["eval"], shell) {
                code = code
                    .into_iter()
                    .skip_while(|word| !(word.starts_with('-') && !word.starts_with("--") && word.contains('c')))
                    .find(|word| !word.starts_with('-'))
                    .into_iter()
                    .collect();
            }
            if layers == 0 {
                return all.unread.push("shells are nested too deeply to be read".to_owned());
            }
            let inner = parse(&code.join(" "));
            add_wrapped(&inner, layers - 1, all);
            all.commands.extend(inner.commands);
            all.unread.extend(inner.unread);
            all.targets.extend(inner.targets);
        }
    }
}
