//! The command reference in docs/cli.md is the binary's own help.

use crate::sandbox::Sandbox;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cli.md");
const REGENERATE: &str = "UPDATE_DOCS=1 cargo test -p scorestone-cli reference";

#[test]
fn the_reference_matches_the_help() {
    let sandbox = Sandbox::new();
    let overview = sandbox.ok(&["-h"]);
    let listing =
        overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = listing.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut generated = format!("\n```text\n{overview}```\n");
    for command in commands.filter(|command| !["", "help"].contains(command)) {
        let help = sandbox.ok(&[command, "-h"]);
        let own: Vec<_> =
            help.trim().split("\n\n").filter(|part| !part.starts_with("Options of every")).collect();
        generated += &format!("\n### {command}\n\n```text\n{}\n```\n", own.join("\n\n"));
    }
    let marker = format!("<!-- The rest is generated: {REGENERATE} -->\n");
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (written, found) = page.split_once(&marker).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(PAGE, format!("{written}{marker}{generated}")).unwrap();
    }
    assert!(found == generated, "docs/cli.md is out of date; run: {REGENERATE}");
}
