//! Help, completions, colour, and what reaches the terminal.

use serde_json::json;
use test_servers::{Act, Spec, TestServer};

use crate::project::{Project, tool};

#[test]
fn every_verb_has_examples_in_its_help_and_a_completion() {
    let project = Project::empty();
    let help = project
        .run(&["mcp-bindgen", "--help"])
        .exits(0)
        .says("Usage: cargo mcp-bindgen")
        .says("Examples:")
        .stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let verbs: Vec<_> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|verb| *verb != "help")
        .collect();
    assert!(verbs.len() >= 8, "{help}");
    let scripts = ["bash", "zsh", "fish", "powershell"]
        .map(|shell| project.run(&["completions", shell]).exits(0).stdout);
    for verb in verbs {
        project
            .run(&[verb, "--help"])
            .exits(0)
            .says(&format!("\n  cargo mcp-bindgen {verb}"));
        assert!(scripts.iter().all(|script| script.contains(verb)), "{verb}");
    }
}

#[test]
fn a_bad_flag_is_status_2_and_says_what_would_do() {
    let project = Project::empty();
    project
        .run(&["sync", "--timeout", "soon"])
        .exits(2)
        .says("30s");
    project
        .run(&["sync", "--timeout", "0"])
        .exits(2)
        .says("above zero");
    project
        .run(&["sync", "--timeout", "5"])
        .exits(2)
        .says("write 5s or 5ms");
    project
        .run(&["ensure", "--max-age", "3600"])
        .exits(2)
        .says("a unit");
    project.run(&["synk"]).exits(2).says("sync");
}

#[test]
fn a_servers_text_sends_no_control_sequence_even_with_colour_on() {
    const TEXT: &str = "a\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}2J\r\u{202e}z";
    let described = |name: &str| json!({ "name": name, "description": TEXT, "inputSchema": { "type": "object", "properties": { TEXT: {} } } });
    let acts = [
        Act::text(TEXT),
        Act::text(TEXT),
        Act::tool_error(TEXT),
        Act::error(-32603, TEXT),
    ];
    let server = TestServer::http(Spec::new().tools([tool("t", &[])]).on("t", acts));
    let project = Project::synced(&server, "");
    server.set_tools([described("t"), described(TEXT)]);
    assert_eq!(
        project
            .run(&["call", "s", "t", "--json"])
            .never_says("\u{9b}")
            .json(),
        TEXT
    );
    let call: &[&str] = &["call", "s", "t"];
    for args in [
        call,
        call,
        call,
        &["check"],
        &["check", "--json"],
        &["sync"],
        &["list"],
        &["list", "s"],
        &["list", "--json"],
    ] {
        let ran = project
            .run(&[args, &["--color", "always"]].concat())
            .says("2J");
        let mut shown = ran.stdout + &ran.stderr;
        for own in ["0", "1", "2", "31", "32", "33"] {
            shown = shown.replace(&format!("\u{1b}[{own}m"), "");
        }
        assert!(
            !shown
                .chars()
                .any(|c| (c.is_control() && c != '\n') || c == '\u{202e}'),
            "{args:?}: {shown:?}"
        );
    }
    project
        .run(&["list", "--color", "always"])
        .says("\u{1b}[1m");
    project.run(&["list"]).never_says("\u{1b}");
}

#[cfg(unix)]
#[test]
fn bash_completes_a_verbs_flags() {
    let project = Project::empty();
    project.write("script", project.run(&["completions", "bash"]).stdout);
    let typing = r#". ./script
        COMP_WORDS=(cargo-mcp-bindgen ensure --max) COMP_CWORD=2
        function=$(complete -p cargo-mcp-bindgen | sed 's/.*-F \([^ ]*\).*/\1/')
        $function cargo-mcp-bindgen --max ensure
        echo "${COMPREPLY[@]}""#;
    let ran = crate::project::Ran::of(&mut project.program("bash", &["-c", typing]));
    assert_eq!(ran.exits(0).stdout, "--max-age\n");
}
