//! Plays a person who approves every login.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpStream};

use url::{Position, Url};

/// The head of a response.
#[derive(Debug)]
pub struct Page {
    /// Its status code.
    pub status: u16,
    /// Where it redirects to.
    pub location: Option<String>,
}

/// Fetches an address on this machine, and refuses any other.
pub fn get(url: &str) -> io::Result<Page> {
    let url = Url::parse(url).map_err(io::Error::other)?;
    let (Some("localhost" | "127.0.0.1"), Some(port)) = (url.host_str(), url.port()) else {
        return Err(io::Error::other(format!("{url} is not on loopback")));
    };
    let mut socket = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    let (host, path) = (
        &url[Position::BeforeHost..Position::AfterPort],
        &url[Position::BeforePath..],
    );
    socket.write_all(
        format!("GET {path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n").as_bytes(),
    )?;
    let lines = BufReader::new(socket).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let status = head
        .first()
        .and_then(|line| line.split(' ').nth(1)?.parse().ok());
    let mut headers = head.iter().filter_map(|line| line.split_once(": "));
    let location = headers.find(|(name, _)| name.eq_ignore_ascii_case("location"));
    Ok(Page {
        status: status.ok_or_else(|| io::Error::other("no HTTP response"))?,
        location: location.map(|(_, value)| value.to_owned()),
    })
}

/// Opens a login page, and gives the address that it redirects to.
pub fn approve(login_page: &str) -> io::Result<String> {
    let Page { status, location } = get(login_page)?;
    location.ok_or_else(|| io::Error::other(format!("the login page answered {status}")))
}

/// Opens a login page, and follows its redirect to the client's listener.
pub fn visit(login_page: &str) -> io::Result<Page> {
    get(&approve(login_page)?)
}
