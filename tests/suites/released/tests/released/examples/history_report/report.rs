//! From the text of `git_log`, which has no output schema, to Markdown.

use std::collections::BTreeMap;

struct Commit<'a> {
    id: &'a str,
    author: &'a str,
    subject: &'a str,
}

pub fn by_author(log: &str) -> String {
    let mut sections: BTreeMap<&str, String> = BTreeMap::new();
    for commit in log.split("\nCommit: ").skip(1).filter_map(parse) {
        let line = format!("- {:.7} {}\n", commit.id, commit.subject);
        sections.entry(commit.author).or_default().push_str(&line);
    }
    let section = |(author, lines)| format!("\n## {author}\n\n{lines}");
    format!(
        "# History\n{}",
        String::from_iter(sections.into_iter().map(section))
    )
}

fn parse(entry: &str) -> Option<Commit<'_>> {
    let field = |name| entry.lines().find_map(|line| line.strip_prefix(name));
    Some(Commit {
        id: entry.lines().next()?,
        author: field("Author: ")?,
        subject: field("Message: ")?,
    })
}
