use std::path::{Path, PathBuf};

use gate_values::WordList;

use super::{
    keys::without_keys,
    launch::{Kind, Launch},
    url::{Url, name_of_url},
    with_digest,
};

static PYTHON_REFERENCE_SERVERS: WordList =
    WordList::new(include_str!("../../../data/python-reference-servers.txt"));
static BRIDGES: WordList = WordList::new(include_str!("../../../data/bridges.txt"));
static BRIDGE_ARGUMENTS: WordList =
    WordList::new(include_str!("../../../data/bridge-arguments.txt"));
static GENERIC_STEPS: WordList = WordList::new(include_str!("../../../data/generic-steps.txt"));

/// Like [`name_of_command`], for a command that is given as one text.
pub(crate) fn name_of_command_line(line: &str, folder: &Path) -> String {
    let words = split(line);
    name_of_command(
        &words.iter().map(String::as_str).collect::<Vec<_>>(),
        folder,
    )
}

/// The name of the server that a command starts when it runs in `folder`.
///
/// `npx -y @acme/mcp@2` gives `@acme+mcp`, and `node notes/dist/index.js` gives `notes~` and a
/// digest.
pub(crate) fn name_of_command(command: &[&str], folder: &Path) -> String {
    let launch = Launch::read(&without_keys(command));
    if let Some(name) = reference_server(&launch) {
        return name.to_owned();
    }
    if let Some(url) = bridged_url(&launch) {
        return name_of_url(url);
    }
    let is_bare = launch.options.is_empty() && launch.arguments.is_empty();
    if is_bare
        && launch.kind == Kind::Npm
        && launch.target.starts_with('@')
        && is_package_name(launch.target)
    {
        return launch.target.replace('/', "+");
    }
    // In `STRIPE_KEY=a/b node x`, the variable is taken for the program.
    let has_secret = !gate_secrets::Secrets::default()
        .find(launch.target)
        .is_empty();
    let label = if has_secret && !launch.target.contains("://") {
        "server"
    } else {
        label(&launch, folder)
    };
    with_digest(label, &identity(&launch, folder))
}

/// `npx @modelcontextprotocol/server-filesystem /srv` gives `filesystem`, and `uvx mcp-server-git`
/// gives `git`.
fn reference_server<'a>(launch: &Launch<'a>) -> Option<&'a str> {
    // With a URL, as in `server-postgres postgres://host/db`, it stands for what is there.
    if !launch.options.is_empty()
        || launch
            .arguments
            .iter()
            .any(|argument| argument.contains("://"))
    {
        return None;
    }
    let python_server = |prefix| {
        launch
            .target
            .strip_prefix(prefix)
            .filter(|name| PYTHON_REFERENCE_SERVERS.contains(name))
    };
    match launch.kind {
        Kind::Npm if is_package_name(launch.target) => {
            launch.target.strip_prefix("@modelcontextprotocol/server-")
        }
        Kind::PyPi => python_server("mcp-server-"),
        Kind::Module => python_server("mcp_server_"),
        _ => None,
    }
}

/// `npx mcp-remote https://a.org/mcp --debug` gives that URL.
fn bridged_url<'a>(launch: &Launch<'a>) -> Option<&'a str> {
    if !BRIDGES.contains(launch.target) || !launch.options.is_empty() {
        return None;
    }
    let mut others = launch
        .arguments
        .iter()
        .filter(|argument| !BRIDGE_ARGUMENTS.contains(argument));
    match (others.next(), others.next()) {
        (Some(url), None) if url.contains("://") => Some(url),
        _ => None,
    }
}

/// Whether it is a name in a registry, and not a path, a URL or an alias.
fn is_package_name(target: &str) -> bool {
    let name = target.strip_prefix('@').unwrap_or(target);
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
}

/// The readable part of a name: `/opt/notes/dist/index.js` gives `notes`, and `server.py` the name
/// of its folder.
fn label<'a>(launch: &Launch<'a>, folder: &'a Path) -> &'a str {
    if launch.kind != Kind::Program && is_package_name(launch.target) {
        return launch.target;
    }
    if launch.target.contains("://") {
        return "remote";
    }
    let steps = launch.target.rsplit(['/', '\\']);
    let mut stems = steps.filter_map(|step| step.split(['.', '@', ':', '=', ' ']).next());
    stems
        .find(|stem| !stem.is_empty() && !GENERIC_STEPS.contains(stem))
        .or_else(|| folder.file_name()?.to_str())
        .unwrap_or("server")
}

/// Every word counts, since any may choose the server: `cli run notes`, `ssh host server`,
/// `--config a.json`.
fn identity(launch: &Launch<'_>, folder: &Path) -> Vec<String> {
    let source = match launch.kind {
        Kind::Npm => "npm",
        Kind::PyPi => "pypi",
        Kind::Image => "image",
        Kind::Module => "module",
        Kind::Program => "program",
    };
    let mut identity = vec![source.to_owned()];
    if launch.kind == Kind::Program && is_relative_path(launch.target) {
        let path: PathBuf = folder.join(launch.target).components().collect();
        identity.push(path.to_string_lossy().into_owned());
    } else {
        identity.push(without_url_keys(launch.target));
    }

    let mut words = Vec::new();
    for word in launch.options.iter().chain(&launch.arguments) {
        // It may be a command of its own, as after `sh -c`.
        let inner = split(word);
        let inner: Vec<&str> = inner.iter().map(String::as_str).collect();
        let kept = if inner.len() > 1 {
            without_keys(&inner)
        } else {
            vec![*word]
        };
        words.extend(kept.into_iter().map(str::to_owned));
    }
    identity.extend(words.iter().map(|word| without_url_keys(word)));

    let is_self_contained = match launch.kind {
        Kind::Npm | Kind::PyPi => is_package_name(launch.target),
        Kind::Image => true,
        // Python looks in the current folder first.
        Kind::Module => false,
        // Any other program may run what it finds in the folder, as `npm start` and `make serve`
        // do.
        Kind::Program => launch.target.contains("mcp") || is_script(launch.target),
    };
    if !is_self_contained || words.iter().any(|word| is_relative_path(word)) {
        identity.push(folder.to_string_lossy().into_owned());
    }
    identity
}

/// `--to=https://ada:pw@a.org/mcp?key=k` gives `--to=https://a.org/mcp?`.
fn without_url_keys(word: &str) -> String {
    match (word.split_once("://"), Url::parse(word)) {
        (Some((start, _)), Some(url)) => format!("{start}://{}", url.identity()),
        _ => word.to_owned(),
    }
}

/// `server.py` is one. `server.exe` and `python3.11` are not.
fn is_script(word: &str) -> bool {
    let extension = Path::new(word)
        .extension()
        .and_then(|extension| extension.to_str());
    extension.is_some_and(|extension| {
        extension.chars().all(|c| c.is_ascii_alphabetic()) && extension != "exe"
    })
}

/// `./a`, `a/b` and `--config=a.json` are. `@acme/mcp` and `https://a.org` are not.
fn is_relative_path(word: &str) -> bool {
    let value = word.rsplit('=').next().unwrap_or(word);
    let looks_like_path = value.starts_with('.') || value.contains(['/', '\\']) || is_script(value);
    looks_like_path
        && !word.contains("://")
        && !value.starts_with('@')
        && Path::new(value).is_relative()
}

fn split(line: &str) -> Vec<String> {
    // On Windows a backslash is part of a path, and no escape.
    let by_shell = if line.contains('\\') {
        None
    } else {
        shlex::split(line)
    };
    by_shell.unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect())
}
