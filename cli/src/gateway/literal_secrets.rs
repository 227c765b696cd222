//! Puts variables in place of the secrets in a new entry, since config files get committed.

use std::path::Path;

use serde_json::Value;

/// A word of a name that ends in one of these says that its value is a secret.
const SECRET_ENDINGS: [&str; 12] = [
    "authorization",
    "bearer",
    "cookie",
    "credential",
    "credentials",
    "key",
    "passphrase",
    "passwd",
    "password",
    "secret",
    "signature",
    "token",
];

/// The same, where it is a word of its own.
const SECRET_WORDS: [&str; 9] = [
    "auth", "dsn", "jwt", "pass", "pat", "pin", "pw", "pwd", "sig",
];

/// A name that ends in one of these, such as `KEY_FILE`, only says something about a secret.
const ABOUT_A_SECRET: [&str; 10] = [
    "dir", "env", "file", "header", "limit", "method", "mode", "name", "path", "type",
];

/// Values that choose a way to log in.
const SWITCHES: [&str; 6] = ["", "bearer", "false", "none", "oauth", "true"];

/// How the tokens of well-known services start.
const TOKEN_STARTS: [&str; 9] = [
    "AKIA",
    "eyJ",
    "gho_",
    "ghp_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_",
    "xox",
];

/// A word of letters and digits that is this long was not chosen by a person.
const SHORTEST_RANDOM: usize = 12;

/// Each variable that stands for a secret, and where the secret was given.
pub(super) struct Replacements {
    /// Variables are named after the server, so that it is never sent another's `API_KEY`.
    prefix: String,
    /// The host's own ways to start a variable.
    variable_starts: &'static [&'static str],
    pub(super) variables: Vec<(String, String)>,
}

impl Replacements {
    pub(super) fn new(server: &str, variable_starts: &'static [&'static str]) -> Self {
        Self {
            prefix: shouted(server),
            variable_starts,
            variables: Vec::new(),
        }
    }

    /// For the value of the header, variable, flag or key `name`.
    pub(super) fn value(&mut self, name: &str, value: &str) -> String {
        let (scheme, token) = match value.split_once(' ') {
            Some((scheme, token))
                if ["basic", "bearer", "token"].contains(&&*scheme.to_lowercase()) =>
            {
                (&value[..=scheme.len()], token)
            }
            _ => ("", value),
        };
        if value.contains("://") && (!is_secret_name(name) || shouted(name).ends_with("URL")) {
            return self.url(value);
        }
        let is_secret = is_secret_name(name) || !scheme.is_empty() || looks_random(token);
        match is_secret && self.is_literal(token) {
            true => format!("{scheme}{}", self.variable(name, &format!("`{name}`"))),
            false => value.to_owned(),
        }
    }

    pub(super) fn json(&mut self, name: &str, json: &mut Value) {
        match json {
            // A client's ID is public, however random.
            Value::String(text) if name != "client_id" => *text = self.value(name, text),
            Value::Object(members) => members.iter_mut().for_each(|(key, it)| self.json(key, it)),
            _ => {}
        }
    }

    /// A password before the host, and a key in the path or the query.
    pub(super) fn url(&mut self, url: &str) -> String {
        let Some((scheme, rest)) = url.split_once("://") else {
            return url.to_owned();
        };
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let mut written = format!("{scheme}://");
        match authority.rsplit_once('@') {
            Some((login, host)) => {
                let login = match login.split_once(':') {
                    Some((user, password)) => {
                        format!("{user}:{}", self.value("password", password))
                    }
                    None => self.value("user", login),
                };
                written.extend([&login, "@", host]);
            }
            None => written += authority,
        }
        for segment in path.split('/').skip(1) {
            written.push('/');
            match looks_random(segment) && self.is_literal(segment) {
                true => written += &self.variable("key", "the key in the URL's path"),
                false => written += segment,
            }
        }
        if !query.is_empty() {
            let pairs = query.split('&').map(|pair| match pair.split_once('=') {
                Some((name, value)) => format!("{name}={}", self.value(name, value)),
                None => self.value("query", pair),
            });
            written.extend(["?", &Vec::from_iter(pairs).join("&")]);
        }
        written
    }

    /// A digest or a commit looks random too, so a word needs a name or a known start to count.
    pub(super) fn words(&mut self, words: &[String]) -> Vec<String> {
        let before = std::iter::once("").chain(words.iter().map(String::as_str));
        let pairs = before.zip(words);
        pairs
            .map(|(before, word)| self.word(before, word))
            .collect()
    }

    fn word(&mut self, before: &str, word: &str) -> String {
        let is_flag =
            before.starts_with('-') && !before.contains('=') && !before.starts_with("--no-");
        if is_flag && is_secret_name(before) && !word.starts_with('-') {
            return self.value(before, word);
        }
        match word.split_once('=') {
            Some((flag, rest)) if flag.starts_with('-') && !is_secret_name(flag) => {
                format!("{flag}={}", self.pair(rest))
            }
            _ => self.pair(word),
        }
    }

    /// Such as `--token=…`, Docker's `TOKEN=…`, or mcp-remote's `Authorization: …`.
    fn pair(&mut self, word: &str) -> String {
        let is_name = |it: &str| {
            it.chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        match word.split_once(['=', ':']) {
            Some((name, value)) if is_name(name) && is_secret_name(name) => {
                let value = value.trim_start();
                format!(
                    "{}{}",
                    &word[..word.len() - value.len()],
                    self.value(name, value)
                )
            }
            _ if has_token_start(word) && looks_random(word) => self.value("token", word),
            _ => self.url(word),
        }
    }

    fn is_literal(&self, value: &str) -> bool {
        let starts = self.variable_starts.iter().chain(&["${"]);
        // Gemini's bare `$` may as well be in the middle of a password.
        let names_variable = |start: &&str| match *start {
            "$" => value.starts_with('$'),
            start => value.contains(start),
        };
        let is_path = value.starts_with(['/', '.', '~'])
            && (value[1..].contains(['.']) || Path::new(value).exists());
        !starts.into_iter().any(names_variable)
            && !is_path
            && !SWITCHES.contains(&&*value.to_lowercase())
    }

    /// Gives `${NAME}`, with a name that this entry has not used.
    fn variable(&mut self, label: &str, place: &str) -> String {
        let label = match shouted(label) {
            label if label == "AUTHORIZATION" => "TOKEN".to_owned(),
            label => label.strip_prefix("X_").unwrap_or(&label).to_owned(),
        };
        let mut name = match label.starts_with(&format!("{}_", self.prefix)) {
            true => label,
            false => format!("{}_{label}", self.prefix),
        };
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name = format!("MCP_{}", name.trim_start_matches('_'));
        }
        if self.variables.iter().any(|(known, _)| *known == name) {
            name += &format!("_{}", self.variables.len() + 1);
        }
        self.variables.push((name.clone(), place.to_owned()));
        format!("${{{name}}}")
    }
}

fn is_secret_name(name: &str) -> bool {
    let name = shouted(name).to_ascii_lowercase();
    let tells = |word: &str| {
        SECRET_ENDINGS.iter().any(|it| word.ends_with(it)) || SECRET_WORDS.contains(&word)
    };
    let last = name.rsplit('_').next().unwrap_or_default();
    name.split('_').any(tells) && !ABOUT_A_SECRET.contains(&last)
}

fn has_token_start(text: &str) -> bool {
    TOKEN_STARTS.iter().any(|start| text.starts_with(start))
}

fn looks_random(text: &str) -> bool {
    let is_random = |word: &str| {
        let has = |test: fn(char) -> bool| word.contains(test);
        let capitals = word.matches(char::is_uppercase).count();
        let is_mixed = has(char::is_lowercase) && capitals * 3 >= word.len();
        word.len() >= SHORTEST_RANDOM
            && (is_mixed || (has(char::is_numeric) && has(char::is_alphabetic)))
    };
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.any(is_random) || (has_token_start(text) && text.len() >= SHORTEST_RANDOM)
}

fn shouted(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    Vec::from_iter(words.filter(|it| !it.is_empty()))
        .join("_")
        .to_ascii_uppercase()
}
