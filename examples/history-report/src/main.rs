//! Writes HISTORY.md, a repository's latest commits by author, with two real servers.
//!
//! ```sh
//! pip install mcp-server-git
//! npm install --global @modelcontextprotocol/server-filesystem
//! cargo mcp-bindgen sync   # writes mcp/git.json and mcp/filesystem.json
//! cargo test               # on mocks
//! cargo run -- path/to/repository
//! ```

use std::collections::BTreeMap;

use mcp_bindgen::{Error, mcp_server};

// No call that changes the repository can compile.
mcp_server!(
    "git",
    command = "mcp-server-git",
    read_only = true,
    results = { "git_log" = {
        under = "Commit history:",
        each = "Commit: {hash}\nAuthor: {author}\nDate: {_}\nMessage: {message:lines}",
    } },
);

// It may write only under this crate's folder.
mcp_server!(
    "filesystem",
    command = "mcp-server-filesystem",
    args = ["."],
    tools = ["write_file"],
    results = { "write_file" = { text = "Successfully wrote to {path}" } },
);

#[tokio::main]
async fn main() -> Result<(), Error> {
    let repository = std::env::args().nth(1).unwrap_or_else(|| ".".into());
    let (git, files) = (git::Client::shared(), filesystem::Client::shared());
    println!("{}", write_report(&git, &files, &repository).await?);
    Ok(())
}

/// Gives the report's path. It takes clients, so that each test can bring its own mocks.
async fn write_report(
    git: &git::Client,
    files: &filesystem::Client,
    repository: &str,
) -> Result<String, Error> {
    let mut by_author = BTreeMap::<String, String>::new();
    let log = git.git_log().repo_path(repository).max_count(50);
    for commit in log.call().await? {
        let subject = commit.message.lines().next().unwrap_or_default();
        let line = format!("- {:.7} {subject}\n", commit.hash);
        by_author.entry(commit.author).or_default().push_str(&line);
    }
    let mut report = String::from("# History\n");
    for (author, lines) in by_author {
        report += &format!("\n## {author}\n\n{lines}");
    }
    let write = files.write_file().path("HISTORY.md").content(report);
    Ok(write.call().await?.path)
}

#[cfg(test)]
mod tests {
    use mcp_bindgen::ErrorKind;
    use mcp_bindgen::mock::Mock;

    use super::*;

    fn commit(hash: &str, author: &str, message: &str) -> git::git_log::Item {
        let commit = git::git_log::Item::builder().hash(hash);
        commit.author(author).message(message).build()
    }

    #[tokio::test]
    async fn commits_are_listed_under_their_authors() {
        let (git, files) = (Mock::new(), Mock::new());
        git.on(git::Client::git_log).returns(vec![
            commit("2222222222", "bot", "Bump\n\nAuthor: not a header"),
            commit("1111111111", "admin", "Start"),
        ]);
        let written = filesystem::write_file::Output::builder().path("HISTORY.md");
        let write_file = files.on(filesystem::Client::write_file);
        write_file.returns(written.build());

        let outcome = write_report(&git.client(), &files.client(), ".").await;

        assert_eq!(outcome.unwrap(), "HISTORY.md");
        assert_eq!(
            files.calls()[0].arguments()["content"],
            "# History\n\n## admin\n\n- 1111111 Start\n\n## bot\n\n- 2222222 Bump\n"
        );
    }

    #[tokio::test]
    async fn nothing_is_written_when_the_log_fails() {
        let (git, files) = (Mock::new(), Mock::new());
        git.on(git::Client::git_log).fails("not a repository");

        let outcome = write_report(&git.client(), &files.client(), ".").await;

        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Tool);
        assert!(files.calls().is_empty());
    }
}
