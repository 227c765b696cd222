//! The report as people read it: what breaks, then what does not, then a count of the rewordings.

use std::collections::{BTreeMap, BTreeSet};

use mcp_bindgen_manifest::Verdict;

use super::Report;
use super::row::Row;
use crate::terminal::{BOLD, DIM, GREEN, Lines, PLAIN, RED, Terminal, YELLOW, count};

/// By tool, its changes and those of its generated code. `None` is the server itself.
type Section<'a> = BTreeMap<Option<&'a str>, (Vec<&'a Row>, &'a [String])>;

impl Report {
    /// Prints nothing if nothing changed.
    pub(crate) fn print(&self, title: &str, terminal: Terminal) {
        if self.is_empty() {
            return;
        }
        let (mut breaking, mut others) = (Section::new(), Section::new());
        let mut reworded = Vec::new();
        for row in &self.rows {
            let section = match row.change.verdict() {
                Verdict::Wording if !terminal.lists_wording => {
                    reworded.push(row.change.tool());
                    continue;
                }
                _ if row.breaks() => &mut breaking,
                _ => &mut others,
            };
            section.entry(row.change.tool()).or_default().0.push(row);
        }
        for (tool, items) in &self.rust {
            let tool = Some(tool.as_str());
            match breaking.get_mut(&tool) {
                Some(entry) => entry.1 = items,
                None => others.entry(tool).or_default().1 = items,
            }
        }
        let mut lines = Lines::default();
        lines.push(&[(BOLD, title), (PLAIN, &self.summary())]);
        for (tool, (rows, items)) in breaking.into_iter().chain(others) {
            push_tool(&mut lines, tool, &rows, items);
        }
        if !reworded.is_empty() {
            lines.push(&[(DIM, &rewordings(&reworded, terminal))]);
        }
        terminal.lines(&lines);
    }

    fn summary(&self) -> String {
        let changes = count(self.rows.len(), "change");
        let summary = format!(": {changes}, {} breaking", self.breaking());
        match self.rust.len() {
            0 => summary,
            tools => format!(
                "{summary}; generated Rust changes for {}",
                count(tools, "tool")
            ),
        }
    }
}

fn push_tool(lines: &mut Lines, tool: Option<&str>, rows: &[&Row], items: &[String]) {
    let unbound = match rows.iter().all(|row| row.bound) {
        true => "",
        false => " (not bound)",
    };
    let tool = tool.unwrap_or("(the server)");
    lines.push(&[(PLAIN, "  "), (BOLD, tool), (DIM, unbound)]);
    for row in rows {
        let (style, text) = match row.change.verdict() {
            _ if row.breaks() => (RED, format!("{:#}", row.change)),
            Verdict::Compatible if row.bound => (GREEN, row.change.to_string()),
            _ => (DIM, row.change.to_string()),
        };
        let verdict = format!("    {:<12}", row.change.verdict());
        let mark = if row.alters_rust {
            " [alters Rust]"
        } else {
            ""
        };
        lines.push(&[(style, &verdict), (PLAIN, &text), (YELLOW, mark)]);
    }
    for item in items {
        lines.push(&[(YELLOW, "    Rust        "), (PLAIN, item)]);
    }
}

/// `tools` has the tool of each rewording.
fn rewordings(tools: &[Option<&str>], terminal: Terminal) -> String {
    let mut line = format!("  {}", count(tools.len(), "rewording"));
    let places = BTreeSet::from_iter(tools);
    let named = places.iter().filter(|tool| tool.is_some()).count();
    match (named, places.contains(&None)) {
        (0, _) => line += " of the server",
        (_, false) => line += &format!(" in {}", count(named, "tool")),
        (_, true) => line += &format!(" in {} and the server", count(named, "tool")),
    }
    if !terminal.build_script {
        line += "; list them with --wording";
    }
    line
}
