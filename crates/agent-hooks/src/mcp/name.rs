/// Programs, and their verbs, that only start the server.
const LAUNCHERS: &str =
    "npx node bun bunx deno pnpm yarn npm dlx exec uv uvx pipx python py run tool env docker podman cmd wsl";
/// Launchers' options that take a value.
const VALUED: &str = "-e --env -v --volume --mount --name --network --from --with --directory --project --python -p";
/// Steps of a path that say nothing about the server.
const GENERIC: &str = "index main server cli __main__ dist build src bin lib . ..";

/// The name under which grants know a server's tool.
pub(crate) fn tool_name(server: &str, tool: &str) -> String {
    format!("mcp:{server}/{tool}")
}

/// The server's name, from the command that starts it: `npx -y @x/server-filesystem /srv` gives `filesystem`.
pub(crate) fn server_name<'a>(command: impl IntoIterator<Item = &'a str>) -> String {
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let mut words = command.into_iter();
    while let Some(word) = words.next() {
        let steps = word.rsplit(['/', '\\']).map(|step| step.split(['@', '.', ':', '=']).next().unwrap_or(step));
        let is_launcher = steps
            .clone()
            .next()
            .is_some_and(|program| is_in(LAUNCHERS, &program.trim_end_matches(char::is_numeric).to_lowercase()));
        // `cmd /c` is how Windows starts `npx`.
        let is_option = word.starts_with('-') || matches!(word.as_bytes(), [b'/', _]);
        if is_in(VALUED, word) {
            words.next();
        } else if !(is_launcher || is_option || word.contains('=') && !word.contains("==")) {
            let name = steps.into_iter().find(|step| !step.is_empty() && !is_in(GENERIC, step)).unwrap_or("server");
            let prefixes = ["mcp-server-", "mcp_server_", "server-"];
            return prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name).to_owned();
        }
    }
    "server".to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_server_is_named_after_its_package_however_it_is_started() {
        for (command, name) in [
            ("npx -y @modelcontextprotocol/server-filesystem@latest /srv", "filesystem"),
            ("node node_modules/@modelcontextprotocol/server-filesystem/dist/index.js /srv", "filesystem"),
            ("/usr/bin/python3.11 -m mcp_server_git", "git"),
            ("uvx mcp-server-time==1.2", "time"),
            ("docker run -i --rm -e TOKEN ghcr.io/acme/tickets:2", "tickets"),
            ("env KEY=1 ./weather.py", "weather"),
            ("cmd /c npx -y @modelcontextprotocol/server-filesystem C:\\srv", "filesystem"),
            ("C:\\Windows\\CMD.EXE /D /C uvx mcp-server-git", "git"),
            ("python server.py", "server"),
        ] {
            assert_eq!(super::server_name(command.split(' ')), name, "{command}");
        }
    }
}
