use std::{collections::HashMap, path::Path};

use super::{name_of_command_line, name_of_url};

fn name(command: &str) -> String {
    name_of_command_line(command, Path::new("/work/shop"))
}

#[test]
fn a_server_that_an_agent_names_by_a_secret_keeps_apart_without_it() {
    let name =
        |password: &str| super::tool_name(&format!("https://ada:{password}@a.example"), "get");
    assert!(!name("planted1").contains("planted"));
    assert_ne!(name("planted1"), name("planted2"));
}

#[test]
fn a_server_that_its_package_or_host_identifies_has_a_plain_name() {
    for (command, expected) in [
        (
            "npx -y @modelcontextprotocol/server-filesystem@latest /srv",
            "filesystem",
        ),
        (
            "node node_modules/@modelcontextprotocol/server-filesystem/dist/index.js /srv",
            "filesystem",
        ),
        (
            r"cmd /c npx -y @modelcontextprotocol/server-filesystem C:\srv",
            "filesystem",
        ),
        (r"C:\Windows\CMD.EXE /D /C uvx mcp-server-git", "git"),
        ("/usr/bin/python3.11 -m mcp_server_git", "git"),
        ("uvx mcp-server-time==1.2", "time"),
        ("npx -y @notes/mcp@2.1.0 --api-key k", "@notes+mcp"),
        (
            "npx mcp-remote@latest https://mcp.example.com/sse --header 'Authorization: Bearer k'",
            "mcp.example.com",
        ),
        (
            "uvx mcp-proxy --transport streamablehttp http://localhost:3000/mcp/",
            "localhost:3000",
        ),
    ] {
        assert_eq!(name(command), expected, "{command}");
    }
    assert_eq!(
        name_of_url("https://ada:pw@MCP.example.com:443/mcp?api_key=k"),
        "mcp.example.com"
    );
}

#[test]
fn any_other_has_a_label_and_a_digest() {
    for (command, label) in [
        (
            "docker run -i --rm -e TOKEN ghcr.io/acme/tickets:2",
            "ghcr.io+acme+tickets",
        ),
        ("env MODE=1 ./weather.py", "weather"),
        ("node /opt/notes/dist/index.js", "notes"),
        ("python server.py", "shop"),
        ("uvx weather-mcp", "weather-mcp"),
        ("npx mcp-remote https://example.com/v1/notes", "example.com"),
    ] {
        assert_eq!(name(command).split_once('~').unwrap().0, label, "{command}");
    }
    // Stored grants hold these digits, so they must not change.
    assert_eq!(name("uvx weather-mcp"), "weather-mcp~995df1aa28");
}

#[test]
fn two_servers_never_share_a_name() {
    let commands = [
        "npx -y @notes/mcp",
        "npx -y @payments/mcp",
        "npx -y @notes/mcp@npm:other",
        "npx -y @modelcontextprotocol/server-filesystem",
        "npx -y @other/server-filesystem",
        "npx -y mcp-server-filesystem",
        "npx -y filesystem",
        "uvx filesystem",
        "uvx mcp-server-git",
        "uvx --from git+https://example.com/fork mcp-server-git",
        "npx @modelcontextprotocol/server-postgres postgres://db/test",
        "npx @modelcontextprotocol/server-postgres postgres://db/live",
        "npx mcp-remote http://filesystem/mcp",
        "npx mcp-remote https://a.example/mcp",
        "npx mcp-remote https://b.example/mcp",
        "npx mcp-remote https://a.example:8443/mcp",
        "npx mcp-remote https://a.example/notes/mcp",
        "npx mcp-remote https://a.example/mcp?project=live",
        "npx unknown-bridge --to=https://a.example/mcp",
        "npx unknown-bridge --to=https://b.example/mcp",
        "npx @acme/cli run notes",
        "npx @acme/cli run payments",
        "npx supergateway --stdio 'npx @notes/mcp'",
        "npx supergateway --stdio 'npx @payments/mcp'",
        "docker run -i ghcr.io/notes/mcp",
        "docker run -i ghcr.io/payments/mcp",
        "docker run -i ghcr.io/payments/mcp:refunds",
        "docker exec -i notes mcp",
        "docker exec -i payments mcp",
        "python -m notes.server",
        "python -m notes.admin",
        "node /a/mcp/index.js",
        "node /b/mcp/index.js",
        "ssh one mcp",
        "ssh two mcp",
    ];
    let mut seen = HashMap::new();
    for command in commands {
        assert_eq!(
            seen.insert(name(command).replace('_', "-"), command),
            None,
            "{command}"
        );
    }
    for command in [
        "python server.py",
        "npm start",
        "uv run mcp",
        "python -m server",
        "npx tsx index.ts",
        "npx .",
    ] {
        assert_ne!(
            name(command),
            name_of_command_line(command, Path::new("/other/shop")),
            "{command}"
        );
    }
}

#[test]
fn a_server_keeps_its_name_in_another_folder_and_with_another_key_or_version() {
    for (one, other) in [
        (
            "docker run -i -e API_TOKEN=a acme/mcp:1.0",
            "docker run --rm -i -e API_TOKEN=b acme/mcp:latest",
        ),
        ("uvx notes==1 --token=a", "uvx notes --token b"),
        (
            "db-mcp postgres://ada:a@db/live",
            "db-mcp postgres://ada:b@db/live",
        ),
        ("python ./server.py", "python /work/shop/server.py"),
    ] {
        assert_eq!(
            name(one),
            name_of_command_line(other, Path::new("/other")),
            "{one}"
        );
    }
}

#[test]
fn a_name_holds_no_key() {
    for command in [
        "npx mcp-remote https://example.com/mcp?x=hunter",
        "npx mcp-remote https://example.com/s/hunter/mcp",
        "npx mcp-remote https://example.com/mcp#hunter",
        "npx mcp-remote https://hunter@example.com/mcp",
        "npx mcp-remote https://hunter:12/34@example.com/mcp",
        "npx --unknown hunter notes",
        "npx https://hunter@example.com/notes.tgz",
        "docker run --unknown hunter notes",
        "env PASS=hunter notes hunter",
        "sh -c 'PASS=hunter notes'",
    ] {
        let name = name(command);
        assert!(
            !name.contains("hunter") && !name.contains(['/', '*']),
            "{command}: {name}"
        );
    }
    assert!(!name_of_url("hunter").contains("hunter"));
}
