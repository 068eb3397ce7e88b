//! The files that a script may change, as far as its words say.

use std::collections::BTreeSet;

use crate::shell::{
    Script, Word,
    programs::{is_among, only_reads},
};

const REMOVERS: &str = "rm mv chmod chown ln";
const COPIERS: &str = "cp mv ln install rsync scp";
pub(super) const MOST_TOUCHES: usize = 4000;
const LONGEST_FOLDER: usize = 2048;
const LONGEST_WORD: usize = 512;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Touch {
    pub(super) path: String,
    pub(super) reach: Reach,
}

/// What may change, if the path is a folder.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Itself,
    AllBelow,
    /// What has a name that matches this glob.
    Named(String),
}

/// Each path is tried from every folder that the script enters, since a `cd` may fail or be undone. `None` if that
/// makes too many to look up.
pub(super) fn by(script: &Script) -> Option<Vec<Touch>> {
    let commands = script.commands.iter().filter_map(|words| {
        let (program, arguments) = words.split_first()?;
        Some((program.text.as_str(), Vec::from_iter(arguments.iter().map(|word| word.text.as_str()))))
    });
    let commands = Vec::from_iter(commands);
    let changers = || commands.iter().filter(|(program, _)| !only_reads(program));
    let removes = changers().any(|(program, _)| is_among(REMOVERS, program));
    let named = script.targets.iter().map(|Word { text, .. }| text.as_str());
    let named = named.chain(changers().flat_map(|(_, arguments)| arguments.iter().copied())).map(|text| Touch {
        path: text.rsplit('=').next().unwrap_or_default().to_owned(),
        reach: if removes { Reach::AllBelow } else { Reach::Itself },
    });
    let implied = changers().flat_map(|(program, arguments)| match () {
        () if is_among(COPIERS, program) => copied(arguments),
        () if is_among("find", program) => found(arguments),
        () => Vec::from_iter(unpacked(program, arguments)),
    });
    let is_path = |Touch { path, .. }: &Touch| {
        (1..LONGEST_WORD).contains(&path.len()) && !path.starts_with('-') && !path.contains('\n')
    };
    let mut seen = BTreeSet::new();
    let touches = Vec::from_iter(named.chain(implied).filter(is_path).filter(|touch| seen.insert(touch.clone())));
    let Some(most_folders) = MOST_TOUCHES.checked_div(touches.len()) else { return Some(touches) };
    let folders = folders(&commands, most_folders)?;
    let from_each = folders.iter().flat_map(|folder| {
        touches.iter().map(move |touch| Touch { path: join(folder, &touch.path), reach: touch.reach.clone() })
    });
    Some(from_each.collect())
}

fn join(folder: &str, path: &str) -> String {
    let is_rooted = ["/", "~", "$HOME", "${HOME}"].iter().any(|root| path.starts_with(root));
    if is_rooted || folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") }
}

fn value_of<'a>(arguments: &[&'a str], short: &str, long: &str) -> Option<&'a str> {
    arguments.iter().enumerate().find_map(|(at, word)| match *word == short || *word == long {
        true => arguments.get(at + 1).copied(),
        false => word.strip_prefix(long).and_then(|rest| rest.strip_prefix('=')).or(word.strip_prefix(short)),
    })
}

/// The folder that it starts in is the empty one.
fn folders(commands: &[(&str, Vec<&str>)], most: usize) -> Option<Vec<String>> {
    let (mut folders, mut current) = (vec![String::new()], String::new());
    for (program, arguments) in commands {
        let stays = is_among("cd pushd", program);
        let entered = match () {
            () if stays => arguments.iter().copied().find(|word| *word == "-" || !word.starts_with('-')).or(Some("~")),
            () if is_among("env git make", program) => value_of(arguments, "-C", "--chdir"),
            () => None,
        };
        let Some(entered) = entered.filter(|folder| *folder != "-") else { continue };
        let reached = join(&current, entered);
        for folder in [&reached, entered] {
            if !folders.iter().any(|known| known == folder) {
                folders.push(folder.to_owned());
            }
        }
        if folders.len() > most || reached.len() > LONGEST_FOLDER {
            return None;
        }
        if stays {
            current = reached;
        }
    }
    (folders.len() <= most).then_some(folders)
}

/// Where each source lands, if the destination is a folder.
fn copied(arguments: &[&str]) -> Vec<Touch> {
    let mut sources = Vec::from_iter(arguments.iter().copied().filter(|word| !word.starts_with('-')));
    let named = value_of(arguments, "-t", "--target-directory");
    // To `rsync`, `-t` is another option, so the last operand is always tried.
    let last = if named.is_some() { sources.last().copied() } else { sources.pop() };
    let merges = arguments.iter().any(|word| word.starts_with('-') && word.contains('T'));
    let landing = |folder: &str, source: &str| {
        let names = match source.trim_end_matches('/').rsplit('/').next().unwrap_or_default() {
            name if merges || name == "." || name.contains(['$', '`']) || name == "{}" => vec!["*"],
            name if source.ends_with('/') => vec![name, "*"],
            name => vec![name],
        };
        Vec::from_iter(names.into_iter().map(|name| Touch { path: format!("{folder}/{name}"), reach: Reach::AllBelow }))
    };
    let folders = named.into_iter().chain(last);
    folders.flat_map(|folder| sources.iter().flat_map(move |source| landing(folder, source))).collect()
}

fn unpacked(program: &str, arguments: &[&str]) -> Option<Touch> {
    let extracts = arguments.contains(&"--extract")
        || arguments.contains(&"-x")
        || arguments.first().is_some_and(|mode| !mode.starts_with("--") && mode.contains('x'));
    let folder = match () {
        () if is_among("tar", program) && extracts => value_of(arguments, "-C", "--directory"),
        () if is_among("unzip", program) => value_of(arguments, "-d", "-d"),
        () => return None,
    };
    Some(Touch { path: format!("{}/*", folder.unwrap_or(".")), reach: Reach::AllBelow })
}

/// What a `find` deletes, or gives to a program that may write.
fn found(arguments: &[&str]) -> Vec<Touch> {
    let pairs = || arguments.iter().copied().zip(arguments.iter().copied().skip(1));
    let runs_changer = |(option, program): (&str, &str)| {
        (option.starts_with("-exec") || option.starts_with("-ok")) && !only_reads(program)
    };
    if !arguments.contains(&"-delete") && !pairs().any(runs_changer) {
        return Vec::new();
    }
    let is_name = |option: &str| ["-name", "-iname"].contains(&option);
    let mut names = Vec::from_iter(pairs().filter(|(option, _)| is_name(option)).map(|(_, name)| name));
    let is_negated = pairs().any(|(word, next)| ["!", "-not"].contains(&word) && (is_name(next) || next == "("));
    let alternatives = 1 + arguments.iter().filter(|word| ["-o", "-or"].contains(word)).count();
    if is_negated || names.len() < alternatives || names.iter().any(|name| name.contains('$')) {
        names = vec!["*"];
    }
    let roots = arguments.iter().copied().skip_while(|word| ["-H", "-L", "-P"].contains(word));
    let mut roots = Vec::from_iter(roots.take_while(|word| !word.starts_with(['-', '(', '!'])));
    roots.extend(roots.is_empty().then_some("."));
    let touch = |root: &str, name: &str| Touch { path: root.to_owned(), reach: Reach::Named(name.to_lowercase()) };
    roots.into_iter().flat_map(|root| names.iter().map(move |name| touch(root, name))).take(MOST_TOUCHES).collect()
}
