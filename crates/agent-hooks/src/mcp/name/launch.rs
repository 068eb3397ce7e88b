//! Finds the server in a command line, behind the launchers that only start it.

/// What a command line starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Npm,
    PyPi,
    Image,
    Module,
    /// A program, or a script with its interpreter.
    Program,
}

pub(super) struct Launch<'a> {
    pub kind: Kind,
    /// The package, image, module or path, without its version.
    pub target: &'a str,
    /// What the launchers were given that may change the server: `--from`, a volume, a variable.
    pub options: Vec<&'a str>,
    pub arguments: Vec<&'a str>,
}

struct Launcher {
    /// The ways to call it: a program and its verbs.
    commands: &'static [&'static [&'static str]],
    starts: Kind,
    /// Options that change nothing about the server.
    harmless: &'static [&'static str],
    /// Options that take a value.
    valued: &'static [&'static str],
}

const LAUNCHERS: &[Launcher] = &[
    Launcher {
        commands: &[
            &["npx"],
            &["bunx"],
            &["pnpx"],
            &["bun", "x"],
            &["pnpm", "dlx"],
            &["yarn", "dlx"],
            &["npm", "exec"],
        ],
        starts: Kind::Npm,
        harmless: &["-y", "--yes", "-q", "--quiet", "--silent", "--"],
        valued: &["-p", "--package", "--registry"],
    },
    Launcher {
        commands: &[&["uvx"], &["uv", "tool", "run"], &["pipx", "run"]],
        starts: Kind::PyPi,
        harmless: &["-q", "--quiet", "--"],
        valued: &[
            "--from",
            "--spec",
            "--with",
            "-p",
            "--python",
            "--index",
            "--index-url",
        ],
    },
    Launcher {
        commands: &[&["docker", "run"], &["podman", "run"]],
        starts: Kind::Image,
        harmless: &["-i", "--interactive", "--rm", "--init"],
        valued: &[
            "-e",
            "--env",
            "--env-file",
            "-v",
            "--volume",
            "--mount",
            "--name",
            "--network",
            "-u",
            "-w",
            "-p",
        ],
    },
    Launcher {
        commands: &[&["python", "-m"], &["py", "-m"], &["python", "-u", "-m"]],
        starts: Kind::Module,
        harmless: &[],
        valued: &[],
    },
    Launcher {
        commands: &[
            &["node"],
            &["python"],
            &["py"],
            &["sh"],
            &["bash"],
            &["env"],
            &["cmd"],
        ],
        starts: Kind::Program,
        harmless: &["-u", "/c", "/C", "/d", "/D"],
        valued: &[],
    },
];

impl<'a> Launch<'a> {
    /// A launcher with an option that is not listed is itself taken for the server: the next word
    /// might be a key.
    pub(super) fn read(mut words: &[&'a str]) -> Self {
        let mut kind = Kind::Program;
        let mut options = Vec::new();
        while kind == Kind::Program
            && let Some((launcher, after_verbs)) = launcher(words)
            && let Some((given, rest)) = launcher.options(after_verbs)
        {
            kind = launcher.starts;
            options.extend(given);
            words = rest;
        }
        let (target, arguments) = words.split_first().unwrap_or((&"", &[]));
        let mut launch = Self {
            kind,
            target: without_version(kind, target),
            options,
            arguments: arguments.to_vec(),
        };
        if kind == Kind::Program
            && let Some(package) = installed_package(target)
        {
            launch.kind = Kind::Npm;
            launch.target = package;
        }
        launch
    }
}

fn launcher<'w, 'a>(words: &'w [&'a str]) -> Option<(&'static Launcher, &'w [&'a str])> {
    let (path, rest) = words.split_first()?;
    // `C:\Python\PYTHON3.EXE` and `/usr/bin/python3.11` are both `python`.
    let file = path.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    let stem = file.trim_end_matches(".exe").trim_end_matches(".cmd");
    let program = stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    for launcher in LAUNCHERS {
        for command in launcher.commands {
            if let Some((name, verbs)) = command.split_first()
                && *name == program
                && let Some(after_verbs) = rest.strip_prefix(verbs)
            {
                return Some((launcher, after_verbs));
            }
        }
    }
    None
}

impl Launcher {
    /// The options that matter, and the words from the target on.
    fn options<'w, 'a>(&self, mut words: &'w [&'a str]) -> Option<(Vec<&'a str>, &'w [&'a str])> {
        let mut options = Vec::new();
        loop {
            let (word, rest) = words.split_first()?;
            let is_assignment =
                word.contains('=') && (word.starts_with('-') || self.starts == Kind::Program);
            if self.harmless.contains(word) {
                words = rest;
            } else if self.valued.contains(word) {
                let (value, rest) = rest.split_first()?;
                options.extend([*word, *value]);
                words = rest;
            } else if is_assignment {
                options.push(*word);
                words = rest;
            } else if word.starts_with('-') {
                return None;
            } else {
                return Some((options, words));
            }
        }
    }
}

/// `@acme/mcp@1.2` gives `@acme/mcp`. An alias such as `a@npm:b` names another package, and stays
/// whole.
fn without_version(kind: Kind, target: &str) -> &str {
    let split = match kind {
        Kind::Npm => target.rsplit_once('@'),
        Kind::PyPi => target.split_once("==").or_else(|| target.rsplit_once('@')),
        Kind::Image => target.rsplit_once(':'),
        Kind::Module | Kind::Program => None,
    };
    // Any other tag may be another server: `acme/mcp:notes` and `acme/mcp:payments`.
    let is_number = |version: &str| {
        version
            .trim_start_matches(['v', '^', '~'])
            .split('.')
            .all(is_digits)
    };
    match split {
        Some((name, version))
            if !name.is_empty() && (version == "latest" || is_number(version)) =>
        {
            name
        }
        _ => target,
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `/x/node_modules/@acme/mcp/dist/index.js` gives `@acme/mcp`. Another script of a package may be
/// another server.
fn installed_package(path: &str) -> Option<&str> {
    let (_, inside) = path.rsplit_once("node_modules/")?;
    let entry_points = ["/dist/index.js", "/build/index.js", "/index.js"];
    let package = entry_points
        .iter()
        .find_map(|entry_point| inside.strip_suffix(entry_point))?;
    let steps = if package.starts_with('@') { 2 } else { 1 };
    (package.split('/').count() == steps).then_some(package)
}
