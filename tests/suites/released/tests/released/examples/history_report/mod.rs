//! Writes HISTORY.md, a repository's latest commits by author, with two real servers.
//!
//! ```sh
//! pip install mcp-server-git
//! npm install --global @modelcontextprotocol/server-filesystem
//! cargo mcp-bindgen sync   # writes mcp/git.json and mcp/filesystem.json
//! cargo test               # on mocks
//! cargo run -- path/to/repository
//! ```

mod report;

use mcp_bindgen::{Error, mcp_server};

// No call that changes the repository can compile.
mcp_server!("git", command = "mcp-server-git", read_only = true);

// It may write only under the working directory.
mcp_server!(
    "filesystem",
    command = "mcp-server-filesystem",
    args = ["."],
    tools = ["write_file"],
);

#[tokio::main]
async fn main() -> Result<(), Error> {
    let repository = std::env::args().nth(1).unwrap_or_else(|| ".".into());
    let (git, files) = (git::Client::shared(), filesystem::Client::shared());
    println!("{}", write_report(&git, &files, &repository).await?);
    Ok(())
}

/// Taking clients, in place of the free functions, lets each test bring its own mocks.
async fn write_report(
    git: &git::Client,
    files: &filesystem::Client,
    repository: &str,
) -> Result<String, Error> {
    let log = git.git_log().repo_path(repository).max_count(50);
    let report = report::by_author(&log.call().await?.text());
    let write = files.write_file().path("HISTORY.md").content(report);
    Ok(write.call().await?.content)
}

#[cfg(test)]
mod tests {
    use mcp_bindgen::mock::Mock;
    use mcp_bindgen::{ErrorKind, Reply};

    use super::*;

    const LOG: &str = "Commit history:\n\
        Commit: 2222222222\nAuthor: bot\nDate: today\nMessage: Bump\n\nAuthor: not a header\n\n\
        Commit: 1111111111\nAuthor: admin\nDate: yesterday\nMessage: Start\n";

    #[tokio::test]
    async fn commits_are_listed_under_their_authors() {
        let (git, files) = (Mock::new(), Mock::new());
        git.on(git::Client::git_log).returns(Reply::from_text(LOG));
        let done = filesystem::write_file::Output::new("done");
        files.on(filesystem::Client::write_file).returns(done);

        let outcome = write_report(&git.client(), &files.client(), ".").await;

        assert_eq!(outcome.unwrap(), "done");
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
