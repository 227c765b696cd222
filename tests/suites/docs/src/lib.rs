//! The Rust snippets of the README and the manual, as doctests.

macro_rules! pages {
    ($($name:ident $file:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../../../docs/", $file))]
            mod $name {}
        )*

        #[cfg(test)]
        const PAGES: &[&str] = &[$($file),*];
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../../../macros/src/front_page.md")]
mod macros {}

pages! {
    add "reference/add.md",
    agents "bridge/agents.md",
    architecture "architecture.md",
    auth "reference/auth.md",
    command "reference/command.md",
    config "reference/config.md",
    connections "reference/connections.md",
    constraints "reference/constraints.md",
    declaration "reference/declaration.md",
    drift "guide/drift.md",
    formats "reference/formats.md",
    gateway "bridge/gateway.md",
    http "reference/http.md",
    index "README.md",
    performance "performance.md",
    recipes "reference/recipes.md",
    registry "bridge/registry.md",
    requests "reference/requests.md",
    results "guide/results.md",
    rmcp "reference/rmcp.md",
    services "reference/services.md",
    shell "reference/shell.md",
    testing "guide/testing.md",
    text "reference/text.md",
    types "reference/types.md",
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::PAGES;

    const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

    /// Its snippets are the stages of one program, which `.ci/tutorial` builds and runs.
    const TUTORIAL: &str = "guide/tutorial.md";

    /// The path and the text of the README and of each page.
    fn texts() -> impl Iterator<Item = (String, String)> {
        let pages = PAGES
            .iter()
            .chain([&TUTORIAL])
            .map(|file| format!("docs/{file}"));
        pages.chain(["README.md".into()]).map(|page| {
            let text = fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
            (page, text)
        })
    }

    #[test]
    fn every_page_is_compiled_and_is_in_the_index() {
        let index = fs::read_to_string(format!("{ROOT}/docs/README.md")).unwrap();
        let folders = ["", "guide/", "reference/", "bridge/"].into_iter();
        let files = folders.flat_map(|folder| {
            let entries = fs::read_dir(format!("{ROOT}/docs/{folder}")).unwrap();
            entries.map(move |entry| format!("{folder}{}", entry.unwrap().file_name().display()))
        });
        for file in files.filter(|file| file.ends_with(".md")) {
            let is_compiled = PAGES.contains(&file.as_str()) || file == TUTORIAL;
            assert!(is_compiled, "list {file} in `pages!`");
            let is_linked = index.contains(&format!("({file})")) || file == "README.md";
            assert!(is_linked, "link {file} in the index");
        }
    }

    #[test]
    fn no_snippet_is_left_out() {
        for (page, text) in texts() {
            let mut fences = text.lines().filter(|line| line.starts_with("```"));
            assert!(!fences.any(|fence| fence.contains("ignore")), "{page}");
        }
    }

    /// The crates are not published, so a line that names no git URL would fail.
    #[test]
    fn every_page_installs_from_git() {
        for (page, text) in texts() {
            for line in text.lines().filter(|line| line.contains("mcp-bindgen")) {
                let installs = [
                    "cargo install ",
                    "cargo add ",
                    "mcp-bindgen = ",
                    "mcp-bindgen-bridge = ",
                ];
                let is_install = installs.iter().any(|words| line.contains(words));
                let is_from_git = line.contains("--git ") || line.contains("git = ");
                assert!(!is_install || is_from_git, "{page}: {line}");
            }
        }
    }
}
