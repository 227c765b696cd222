use std::io::{self, Write};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const EVENTS_HEAD: &[u8] =
    b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
const LAST_CHUNK: &[u8] = b"0\r\n\r\n";

#[derive(Clone, Copy, PartialEq)]
enum Replies {
    Json,
    Events,
    EventsInPieces,
}

/// Serves on a loopback port (0 for any), prints that port as a line, and ends when stdin does.
///
/// `/mcp` replies with JSON and `/stream` with an event stream. `/nagle` writes the stream in three
/// pieces with Nagle's algorithm on, which stalls a reused connection until a delayed ACK.
pub fn serve_http(port: u16) -> io::Result<()> {
    std::thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(0);
    });
    crate::process::runtime().block_on(async {
        let listener = crate::http::listen(port);
        println!("{}", listener.local_addr()?.port());
        loop {
            tokio::spawn(serve_connection(listener.accept().await?.0));
        }
    })
}

async fn serve_connection(mut socket: TcpStream) -> io::Result<()> {
    let mut input = Vec::with_capacity(4096);
    let (mut answer, mut output) = (Vec::new(), Vec::new());
    let mut nagle = true;
    loop {
        let Some((replies, body)) = whole_request(&input)? else {
            if socket.read_buf(&mut input).await? == 0 {
                return Ok(());
            }
            continue;
        };
        if nagle && replies != Replies::EventsInPieces {
            socket.set_nodelay(true)?;
            nagle = false;
        }
        let delay = super::respond(&input[body.clone()], &mut answer)?;
        input.drain(..body.end);
        output.clear();
        match delay {
            None => output.extend(b"HTTP/1.1 202 Accepted\r\ncontent-length: 0\r\n\r\n"),
            Some(delay) => {
                if !delay.is_zero() {
                    tokio::time::sleep(delay).await;
                }
                write_response(replies, &answer, &mut output)?;
            }
        }
        let mut rest = &output[..];
        if delay.is_some() && replies == Replies::EventsInPieces {
            let event = EVENTS_HEAD.len()..output.len() - LAST_CHUNK.len();
            socket.write_all(EVENTS_HEAD).await?;
            socket.write_all(&output[event]).await?;
            rest = LAST_CHUNK;
        }
        socket.write_all(rest).await?;
    }
}

/// The kind of reply that a request asks for, and where its body is, once all of it has arrived.
fn whole_request(input: &[u8]) -> io::Result<Option<(Replies, std::ops::Range<usize>)>> {
    let mut headers = [httparse::EMPTY_HEADER; 24];
    let mut request = httparse::Request::new(&mut headers);
    let httparse::Status::Complete(start) = request.parse(input).map_err(io::Error::other)? else {
        return Ok(None);
    };
    let length = (request.headers.iter())
        .find(|header| header.name.eq_ignore_ascii_case("content-length"))
        .and_then(|header| str::from_utf8(header.value).ok()?.parse().ok());
    let body = start..start + length.unwrap_or(0);
    let replies = match request.path {
        Some("/stream") => Replies::Events,
        Some("/nagle") => Replies::EventsInPieces,
        _ => Replies::Json,
    };
    Ok((input.len() >= body.end).then_some((replies, body)))
}

fn write_response(replies: Replies, answer: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
    if replies == Replies::Json {
        output.extend(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n");
        write!(output, "content-length: {}\r\n\r\n", answer.len())?;
        output.extend(answer);
    } else {
        let (opening, closing) = ("event: message\ndata: ", "\n\n");
        output.extend(EVENTS_HEAD);
        write!(
            output,
            "{:x}\r\n{opening}",
            opening.len() + answer.len() + closing.len()
        )?;
        output.extend(answer);
        write!(output, "{closing}\r\n")?;
        output.extend(LAST_CHUNK);
    }
    Ok(())
}
