//! Calls a stdio server, says so, and then ends in the way that its first argument names.

use mcp_bindgen::{Connection, Error, Server, json};

fn main() -> Result<(), Error> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let connection = Connection::new(Server::stdio(&args[1]).args(&args[2..]));
    let runtime = tokio::runtime::Runtime::new().expect("a runtime");
    runtime.block_on(connection.call("echo", json!({})))?;
    println!("called");
    match args[0].as_str() {
        "return" => {}
        "leak" => std::mem::forget((connection, runtime)),
        "drop-runtime-first" => {
            drop(runtime);
            drop(connection);
        }
        "return-mid-call" => drop(runtime.spawn(connection.call("write", json!({})))),
        "panic" => panic!("as asked"),
        "exit" => std::process::exit(7),
        _ => _ = std::io::stdin().read_line(&mut String::new()),
    }
    Ok(())
}
