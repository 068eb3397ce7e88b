//! `~/.pgpass`, whose lines are `HOST:PORT:DATABASE:USER:PASSWORD`.

use std::{fs, path::Path};

/// The file's text. As with libpq, one that others may read is not used.
pub(super) fn read(file: &Path) -> Option<String> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;

        let metadata = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
        if metadata.permissions().mode() & 0o077 != 0 {
            let file = file.display();
            tracing::warn!("{file} is not used, since others have access to it; `chmod 600` it");
            return None;
        }
    }
    // A comment in another encoding must not hide the lines after it.
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(text.trim_start_matches('\u{feff}').to_owned())
}

/// The password of the first line that matches this host, port, database and user.
pub(super) fn find(text: &str, wanted: [&str; 4]) -> Option<String> {
    text.lines()
        .filter(|line| !line.starts_with('#'))
        .find_map(|line| password_in(line, wanted))
}

fn password_in(line: &str, wanted: [&str; 4]) -> Option<String> {
    let mut rest = line;
    for value in wanted {
        rest = match rest.strip_prefix("*:") {
            Some(after) => after,
            None => match first_field(rest) {
                (field, Some(after)) if field == value => after,
                _ => return None,
            },
        };
    }
    Some(first_field(rest).0)
}

/// `a\:b:c` gives `a:b`, and `c` as what follows.
fn first_field(text: &str) -> (String, Option<&str>) {
    let mut field = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => return (field, Some(characters.as_str())),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            other => field.push(other),
        }
    }
    (field, None)
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn the_first_matching_line_gives_the_password() {
        let text = "#*:*:*:*:comment\r\n\
                    db:5432:books\r\n\
                    db:5432:books:ada:a\\:b\\\\c:ignored\r\n\
                    \\:\\:1:*:*:ada:six\n\
                    \\*:*:*:*:star\n\
                    *:*:*:ada:any";
        for (wanted, password) in [
            (["db", "5432", "books", "ada"], Some("a:b\\c")),
            (["::1", "1", "x", "ada"], Some("six")),
            (["db", "5433", "books", "ada"], Some("any")),
            (["db", "5432", "books", "bob"], None),
        ] {
            assert_eq!(find(text, wanted).as_deref(), password, "{wanted:?}");
        }
    }
}
