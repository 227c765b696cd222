//! The time and git servers, which speak 2026-07-28.

use mcp_bindgen::{Era, Error, ErrorKind, mcp_server};

use crate::scratch;

mcp_server!("time", command = "mcp-server-time", verify = "deny");
mcp_server!("git", command = "mcp-server-git");

pub async fn clock() -> Result<(), Error> {
    let noon = time::convert_time().source_timezone("UTC").time("12:00");
    let in_tokyo = noon.target_timezone("Asia/Tokyo").call().await?;
    assert!(in_tokyo.target.datetime.ends_with("T21:00:00+09:00"));
    assert!(!in_tokyo.target.is_dst);

    let nowhere = time::get_current_time().timezone("Nowhere/Land");
    let error = nowhere.call().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Tool, "{error}");
    assert!(error.message().contains("Nowhere/Land"), "{error}");

    assert_eq!(time::Client::shared().connection().era(), Some(Era::Modern));
    println!("ok mcp-server-time");
    Ok(())
}

pub async fn repository() -> Result<(), Error> {
    let folder = scratch().join("repository");
    let path = folder.to_str().unwrap();
    std::fs::write(folder.join("new.txt"), "new\n").unwrap();
    let add = git::git_add().repo_path(path).files(["new.txt"]);
    add.call().await?;
    let commit = git::git_commit().repo_path(path).message("Add a file");
    commit.call().await?;

    let log = git::git_log().repo_path(path).null_start_timestamp();
    let latest = log.clone().max_count(1).call().await?.text();
    assert!(latest.contains("Add a file") && !latest.contains("Start"));
    assert!(log.call().await?.text().contains("Start"));

    assert_eq!(git::Client::shared().connection().era(), Some(Era::Modern));
    println!("ok mcp-server-git");
    Ok(())
}
