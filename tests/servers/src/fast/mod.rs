//! A server for benchmarks, which costs so little that the client is what gets measured.
//!
//! It speaks 2026-07-28, checks nothing and records nothing. Its manifest is `mcp/fast.json`.

mod http;

use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use http::serve_http;

/// Serves on stdin and stdout, one call at a time, until stdin ends.
pub fn serve_stdio() -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let (mut line, mut answer) = (Vec::new(), Vec::new());
    while input.read_until(b'\n', &mut line)? > 0 {
        if let Some(delay) = respond(&line, &mut answer)? {
            std::thread::sleep(delay);
            answer.push(b'\n');
            output.write_all(&answer)?;
        }
        if input.buffer().is_empty() {
            output.flush()?;
        }
        line.clear();
    }
    Ok(())
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    method: &'a str,
    #[serde(default)]
    params: Params<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Params<'a> {
    name: &'a str,
    arguments: Arguments,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    a: i64,
    b: i64,
    bytes: usize,
    millis: u64,
}

/// Puts the answer to a request in `answer`, and says how long to wait before sending it.
fn respond(message: &[u8], answer: &mut Vec<u8>) -> io::Result<Option<Duration>> {
    let Message { id, method, params } = serde_json::from_slice(message)?;
    let Some(id) = id else { return Ok(None) };
    answer.clear();
    write!(answer, r#"{{"jsonrpc":"2.0","id":{id},"#)?;
    match method {
        "tools/call" => write_call(&params, answer)?,
        "server/discover" => {
            let identity = json!({"name": "fast", "version": "1.0.0"});
            let result = json!({
                "supportedVersions": [crate::protocol::MODERN],
                "capabilities": {"tools": {}},
                "_meta": {"io.modelcontextprotocol/serverInfo": identity},
            });
            write_uncached(result, answer)?;
        }
        "tools/list" => write_uncached(
            serde_json::from_str(include_str!("../../mcp/fast.json"))?,
            answer,
        )?,
        _ => answer.extend(br#""error":{"code":-32601,"message":"Method not found"}"#),
    }
    answer.push(b'}');
    Ok(Some(Duration::from_millis(params.arguments.millis)))
}

fn write_uncached(mut result: Value, answer: &mut Vec<u8>) -> io::Result<()> {
    result["resultType"] = json!("complete");
    result["ttlMs"] = json!(0);
    result["cacheScope"] = json!("private");
    write!(answer, r#""result":{result}"#)
}

fn write_call(Params { name, arguments }: &Params<'_>, answer: &mut Vec<u8>) -> io::Result<()> {
    answer.extend(br#""result":{"resultType":"complete","content":[],"structuredContent":{"#);
    match *name {
        "pid" => write!(answer, r#""pid":{}"#, std::process::id())?,
        "rows" => write_rows(arguments.bytes, answer)?,
        _ => write!(answer, r#""sum":{}"#, arguments.a + arguments.b)?,
    }
    answer.write_all(b"}}")
}

fn write_rows(bytes: usize, answer: &mut Vec<u8>) -> io::Result<()> {
    answer.extend(br#""rows":["#);
    for id in 0.. {
        let (score, active) = (id % 100, id % 2 == 0);
        write!(
            answer,
            r#"{{"id":{id},"name":"user-{id}","email":"user{id}@example.com","score":{score}.5,"active":{active}}}"#
        )?;
        if answer.len() >= bytes {
            break;
        }
        answer.push(b',');
    }
    answer.write_all(b"]")
}
