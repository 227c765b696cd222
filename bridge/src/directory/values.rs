//! A publisher's inputs as text for a config file, in which they cannot read a variable.

use heck::ToShoutySnakeCase;
use mcp_bindgen::Value;

/// Text for a config file. The publisher's parts are escaped only once they are joined, since `$`
/// from one and `{` from the next would also make a reference.
#[derive(Default)]
struct Template {
    written: String,
    literal: String,
}

impl Template {
    fn push_variable(&mut self, name: &str) {
        // No escape gives a `$` right before a reference: it would switch the reference off.
        let literal = std::mem::take(&mut self.literal);
        self.written
            .extend([&escaped(literal.trim_end_matches('$')), "${", name, "}"]);
    }

    fn finish(self) -> String {
        self.written + &escaped(&self.literal)
    }
}

pub(super) fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

/// Fills in one server's inputs, and notes the variables that the user has to set.
pub(super) struct Inputs {
    /// The variables are named after the server, so that it cannot ask for another's secret.
    prefix: String,
    pub(super) variables: Vec<(String, String)>,
    /// The optional inputs that have no value, each with what its publisher says of it.
    pub(super) left_out: Vec<(String, String)>,
}

impl Inputs {
    pub(super) fn new(server: &str) -> Self {
        Self {
            prefix: format!("MCP_INPUT_{}__", shouted(server)),
            variables: Vec::new(),
            left_out: Vec::new(),
        }
    }

    /// The value of an input after the plain text `start`, or `None` for an optional one that has
    /// none. `remote` is the address whose header it is, or null.
    pub(super) fn value(
        &mut self,
        label: &str,
        start: &str,
        input: &Value,
        remote: &Value,
    ) -> Option<String> {
        let mut template = Template::default();
        template.literal += start;
        match (text(input, "value"), text(input, "default")) {
            (Some(value), _) => self.substitute(&mut template, value, input, remote),
            (None, Some(default)) => template.literal += default,
            _ if input["isRequired"] == true => template.push_variable(&self.ask(label, input)),
            _ => {
                self.left_out
                    .push((label.to_owned(), description(label, input)));
                return None;
            }
        }
        Some(template.finish())
    }

    pub(super) fn address(&mut self, url: &str, remote: &Value) -> String {
        let mut template = Template::default();
        self.substitute(&mut template, url, &Value::Null, remote);
        template.finish()
    }

    /// Replaces each `{name}` that is one of the `variables` of the input or of its remote.
    ///
    /// The schema says that any other stays as it is. But publishers write `Bearer {api_key}` and
    /// declare nothing, so one in a secret, a header or an address is asked for.
    fn substitute(&mut self, template: &mut Template, value: &str, input: &Value, remote: &Value) {
        let mut pieces = value.split('{');
        template.literal += pieces.next().unwrap_or_default();
        for piece in pieces {
            let is_blank = |name: &str| {
                is_plain(name)
                    && (input["isSecret"] == true
                        || (!remote.is_null() && !template.literal.ends_with('$')))
            };
            let known = piece.split_once('}').and_then(|(name, rest)| {
                let declared = input["variables"]
                    .get(name)
                    .or(remote["variables"].get(name));
                (declared.is_some() || is_blank(name)).then_some((name, declared, rest))
            });
            let Some((name, declared, rest)) = known else {
                template.literal.extend(["{", piece]);
                continue;
            };
            match declared.and_then(|it| it["value"].as_str().or(it["default"].as_str())) {
                Some(value) => template.literal += value,
                None => template.push_variable(&self.ask(name, declared.unwrap_or(input))),
            }
            template.literal += rest;
        }
    }

    fn ask(&mut self, label: &str, input: &Value) -> String {
        let name = format!("{}{}", self.prefix, shouted(label));
        if !self.variables.iter().any(|(known, _)| *known == name) {
            self.variables
                .push((name.clone(), description(label, input)));
        }
        name
    }
}

/// Whether it can be the name of a header or a variable.
pub(super) fn is_plain(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    !name.is_empty() && name.chars().all(is_allowed)
}

/// A key's text. Publishing tools write an empty one for a key that is not set.
pub(super) fn text<'a>(input: &'a Value, key: &str) -> Option<&'a str> {
    input[key].as_str().filter(|text| !text.is_empty())
}

fn description(label: &str, input: &Value) -> String {
    let description = text(input, "description").unwrap_or(label);
    let choices = input["choices"].as_array().into_iter().flatten();
    match (
        &Vec::from_iter(choices.filter_map(Value::as_str))[..],
        text(input, "placeholder"),
    ) {
        ([], None) => description.to_owned(),
        ([], Some(example)) => format!("{description} (such as {example})"),
        (choices, _) => format!("{description} (one of {})", choices.join(", ")),
    }
}

fn shouted(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        .to_shouty_snake_case()
}
