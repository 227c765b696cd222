//! A client of the MCP Registry's API, version 0.1.

mod entry;
mod listing;
mod values;

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use mcp_bindgen::{Error, ErrorKind, Server, Value, background};
use url::Url;

pub use entry::ConfigEntry;
pub use listing::Listing;

use crate::misconfigured;

const OFFICIAL: &str = "https://registry.modelcontextprotocol.io";
const PAGE_SIZE: &str = "100";
const MOST_PAGES: usize = 100;
const MOST_WORDS: usize = 8;
const LARGEST_PAGE_BYTES: usize = 8 << 20;

/// An MCP Registry: a directory of published servers, not to be confused with a
/// [`Registry`](crate::Registry) of tools. The default is the official one.
#[derive(Clone)]
pub struct Directory {
    base: Url,
    timeout: Duration,
}

impl Default for Directory {
    fn default() -> Self {
        Self::new(OFFICIAL).expect("the official address is a URL")
    }
}

impl Directory {
    /// The MCP Registry at `url`, with or without its `/v0.1/servers`.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config), unless it is an http or https URL.
    pub fn new(url: &str) -> Result<Self, Error> {
        let base = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut base =
            base.ok_or_else(|| misconfigured("a registry's address must be an http or https URL"))?;
        let path = base.path().trim_end_matches('/');
        let path = path
            .strip_suffix("/v0.1/servers")
            .or(path.strip_suffix("/v0.1"))
            .unwrap_or(path);
        base.set_path(&format!("{path}/v0.1/servers"));
        Ok(Self {
            base,
            timeout: Duration::from_secs(60),
        })
    }

    /// The deadline of a whole search or look-up. Default: 60 s.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The latest versions of up to `limit` servers that have one of `words` in their name, and
    /// each of the others in their name, title or description. The API searches only names.
    ///
    /// # Errors
    ///
    /// If the registry cannot be reached, or does not answer as one.
    pub async fn search(&self, words: &str, limit: usize) -> Result<Vec<Listing>, Error> {
        let words: Vec<_> = words.split_whitespace().map(str::to_lowercase).collect();
        if words.is_empty() || words.len() > MOST_WORDS {
            return Err(misconfigured(format!(
                "a search takes from 1 to {MOST_WORDS} words"
            )));
        }
        self.in_time(async {
            let mut found = Vec::new();
            for word in &words {
                self.search_names(word, &words, limit, &mut found).await?;
            }
            Ok(found)
        })
        .await
    }

    /// The latest version of the server called `name`, such as `com.example/weather`.
    ///
    /// # Errors
    ///
    /// As for [`search`](Self::search), or if it has no such server.
    pub async fn server(&self, name: &str) -> Result<Listing, Error> {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend([name, "versions", "latest"]);
        }
        let listing = self
            .in_time(self.get(url))
            .await?
            .as_ref()
            .and_then(Listing::from_json);
        let listing = listing.filter(|listing| listing.name().eq_ignore_ascii_case(name));
        listing
            .ok_or_else(|| self.fault(ErrorKind::Protocol, format!("has no server named {name:?}")))
    }

    async fn search_names(
        &self,
        word: &str,
        words: &[String],
        limit: usize,
        found: &mut Vec<Listing>,
    ) -> Result<(), Error> {
        let (mut cursor, mut cursors) = (None, HashSet::new());
        while found.len() < limit {
            let mut url = self.base.clone();
            let query = [
                ("search", word),
                ("version", "latest"),
                ("limit", PAGE_SIZE),
            ];
            url.query_pairs_mut()
                .extend_pairs(query)
                .extend_pairs(cursor.map(|cursor: String| ("cursor", cursor)));
            let page = self.get(url).await?.unwrap_or_default();
            let no_list = || {
                self.fault(
                    ErrorKind::Protocol,
                    "has no list of servers at /v0.1/servers",
                )
            };
            for listing in page["servers"]
                .as_array()
                .ok_or_else(no_list)?
                .iter()
                .filter_map(Listing::from_json)
            {
                if found.len() < limit
                    && listing.mentions(words)
                    && !found.iter().any(|known| known.name() == listing.name())
                {
                    found.push(listing);
                }
            }
            match page["metadata"]["nextCursor"].as_str() {
                Some(next) if !next.is_empty() && cursors.insert(next.to_owned()) => {
                    cursor = Some(next.to_owned())
                }
                _ => break,
            }
            if cursors.len() >= MOST_PAGES {
                return Err(self.fault(
                    ErrorKind::Protocol,
                    format!("has over {MOST_PAGES} pages for {word:?}; try a rarer word"),
                ));
            }
        }
        Ok(())
    }

    /// `None` for a 404.
    async fn get(&self, url: Url) -> Result<Option<Value>, Error> {
        let page = Server::http(url).timeout(Duration::MAX);
        let error = match page.max_message_bytes(LARGEST_PAGE_BYTES).fetch().await {
            Ok(body) => {
                return serde_json::from_slice(&body).map(Some).map_err(|error| {
                    let cause = format!("did not answer with JSON: {error}");
                    self.fault(ErrorKind::Protocol, cause)
                });
            }
            Err(error) => error,
        };
        let cause = match error.status() {
            Some(404) => return Ok(None),
            Some(status @ 400..) => format!("answered HTTP {status}"),
            _ => format!("cannot be read: {}", error.message()),
        };
        Err(self.fault(error.kind(), cause))
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let late = || {
            Err(self.fault(
                ErrorKind::Timeout,
                format!("did not answer within {:?}", self.timeout),
            ))
        };
        background::within(self.timeout, work)
            .await
            .unwrap_or_else(late)
    }

    fn fault(&self, kind: ErrorKind, cause: impl fmt::Display) -> Error {
        Error::new(kind, format!("the registry at {} {cause}", self.origin()))
    }

    /// The part of its address that holds no secret.
    fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }
}

impl fmt::Debug for Directory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Directory").field(&self.origin()).finish()
    }
}
