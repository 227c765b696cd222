//! A user's program, for the tests that need a process with its own environment and input.
//!
//! `auth-program VERB` acts on the server `demo` of the default config file, or of the one that
//! `DECLARED` names. It is also the child server of those files, and their `BROWSER`.

use std::{env, io};

use futures::future::try_join_all;
use mcp_bindgen::__private::{DeclaredServer, SpecBuilder};
use mcp_bindgen::{ConfigFile, Connection, Error, OAuth, json};

const CALLERS: usize = 16;

fn main() -> Result<(), Error> {
    match env::args().nth(1).expect("a verb").as_str() {
        "stdio" => test_servers::main(),
        page if page.starts_with("http") => drop(mcp_bindgen_auth_tests::visit(page)),
        verb => act(verb)?,
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn act(verb: &str) -> Result<(), Error> {
    if let Some(path) = env::var_os("CHOSEN") {
        ConfigFile::set_default(path)?;
        assert!(ConfigFile::set_default("another.json").is_err());
    }
    let config = env::var("DECLARED").ok();
    let built_in = env::var_os("BUILT_IN");
    let declared = DeclaredServer {
        name: "demo",
        spec: config
            .into_iter()
            .fold(SpecBuilder::default(), |spec, it| spec.config(it.into())),
        crate_dir: built_in.as_deref().map(std::path::Path::new),
        ..DeclaredServer::default()
    };
    let mut server = declared.server();
    if verb == "call-interactive" {
        server = server.oauth_overrides(OAuth::new().interactive(true));
    }
    let connection = Connection::new(server.clone());
    let call = || connection.call("echo", json!({}));
    match verb {
        "call" | "call-interactive" => println!("{}", call().await?.json::<mcp_bindgen::Value>()?),
        "login" => {
            server.login().await?;
            println!("logged in");
            println!("then read: {}", next_line());
        }
        "race" => {
            call().await?;
            println!("ready");
            next_line();
            try_join_all((0..CALLERS).map(|_| call())).await?;
        }
        _ => panic!("unknown verb"),
    }
    connection.close().await;
    Ok(())
}

fn next_line() -> String {
    io::stdin()
        .lines()
        .next()
        .and_then(Result::ok)
        .unwrap_or_default()
}
