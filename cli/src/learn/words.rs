//! What English names say about a tool or a field. No entry here is one server's own.

use serde_json::Value;

/// The lowercase words of a name in any case style, or of a phrase.
pub(super) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        if c.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        last = c;
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty()).map(str::to_owned))
}

/// Whether `word` is in `list`, whose words stand apart by white space.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    (list.split_whitespace()).any(|known| known.eq_ignore_ascii_case(word))
}

fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| is_among(word, list))
}

fn ends_in(name: &str, list: &str) -> bool {
    words(name).last().is_some_and(|word| is_among(word, list))
}

pub(super) fn is_plural(word: &str) -> bool {
    let word = word.to_lowercase();
    word.len() > 3 && word.ends_with('s') && !["ss", "us", "is"].iter().any(|it| word.ends_with(it))
}

/// A tool that may hand back what a user stored or ran, whose layout is then not the server's.
pub(super) fn gives_content(tool: &str) -> bool {
    let verbs = "read cat fetch download content contents text diff exec execute run eval \
        evaluate shell command script snapshot capture scrape ask generate translate";
    let is_lookup = |word: &String| word.ends_with("get") || word.ends_with("pop");
    !gives_list(tool) && (has_word(tool, verbs) || words(tool).last().is_some_and(is_lookup))
}

pub(super) fn gives_list(tool: &str) -> bool {
    has_word(tool, "list ls search find glob scan")
}

/// A number that is whole by its nature.
pub(super) fn is_count(name: &str) -> bool {
    let counts = "id n num number count index idx size length len line row column page offset \
        cursor limit port pid uid version revision code status level depth position rank year \
        month day bytes ttl";
    let is_plural = words(name).last().is_some_and(|word| is_plural(word));
    !is_measure(name) && (is_plural || has_word(name, counts))
}

/// A number that may have a fraction, though those seen so far had none.
pub(super) fn is_measure(name: &str) -> bool {
    let measures = "price amount cost balance total sum result value score rate ratio rating \
        average avg mean percent weight distance temperature lat latitude lon lng longitude \
        duration elapsed time seconds ms";
    ends_in(name, measures)
}

/// Text that may happen to be all digits.
pub(super) fn is_name(name: &str) -> bool {
    let names = "name title label tag key version hash sha commit branch path author user zip \
        phone mode permissions";
    ends_in(name, names) || is_prose(name)
}

/// Text that people write, which may run over several lines.
pub(super) fn is_prose(name: &str) -> bool {
    let texts = "message body description content text note notes summary comment snippet";
    ends_in(name, texts)
}

/// Whether the caller chose the columns of the result, by a script or a query in SQL or the like.
pub(super) fn chooses_columns(tool: &str, arguments: &Value) -> bool {
    let is_query = |text: &str| {
        let start = text.trim_start().trim_start_matches('(');
        let words = words(&String::from_iter(start.chars().take(2000)));
        let follows = |list| words[1..].iter().any(|word| is_among(word, list));
        match words.first().map(String::as_str) {
            Some("select" | "pragma") => words.len() > 1,
            Some("with" | "explain") => follows("select"),
            Some("show" | "describe" | "values") => {
                start.starts_with(['S', 'D', 'V']) && {
                    let keyword = start.split_whitespace().next().unwrap_or_default();
                    keyword == keyword.to_uppercase()
                }
            }
            Some("match") => follows("return"),
            // A tool that takes any statement will be given a query next.
            Some("insert" | "update" | "delete" | "create" | "drop" | "alter") => {
                follows("into set from table")
                    && !has_word(tool, "write insert update delete create drop alter")
            }
            _ => false,
        }
    };
    let mut named = arguments.as_object().into_iter().flatten();
    named.any(|(name, value)| {
        if has_word(tool, "eval evaluate") && has_word(name, "function script code") {
            return true;
        }
        let is_search = name == "query" && has_word(tool, "search");
        has_word(name, "sql query statement cypher")
            && !is_search
            && value.as_str().is_some_and(is_query)
    })
}
