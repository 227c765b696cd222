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
}

impl Inputs {
    pub(super) fn new(server: &str) -> Self {
        Self {
            prefix: format!("MCP_INPUT_{}__", shouted(server)),
            variables: Vec::new(),
        }
    }

    /// The value of an input, or `None` for an optional one that has none.
    pub(super) fn value(&mut self, label: &str, input: &Value) -> Option<String> {
        if let Some(value) = input["value"].as_str() {
            return Some(self.substituted(value, &input["variables"]));
        }
        let mut template = Template::default();
        match input["default"].as_str() {
            Some(default) => template.literal += default,
            None if input["isRequired"] == true => {
                template.push_variable(&self.ask(label, input));
            }
            None => return None,
        }
        Some(template.finish())
    }

    /// Replaces each `{name}` that is one of `variables`. Any other stays as it is.
    pub(super) fn substituted(&mut self, text: &str, variables: &Value) -> String {
        let mut template = Template::default();
        let mut pieces = text.split('{');
        template.literal += pieces.next().unwrap_or_default();
        for piece in pieces {
            let known = piece
                .split_once('}')
                .and_then(|(name, rest)| Some((name, variables.get(name)?, rest)));
            let Some((name, input, rest)) = known else {
                template.literal.extend(["{", piece]);
                continue;
            };
            match input["value"].as_str().or(input["default"].as_str()) {
                Some(value) => template.literal += value,
                None => template.push_variable(&self.ask(name, input)),
            }
            template.literal += rest;
        }
        template.finish()
    }

    fn ask(&mut self, label: &str, input: &Value) -> String {
        let name = format!("{}{}", self.prefix, shouted(label));
        if !self.variables.iter().any(|(known, _)| *known == name) {
            self.variables.push((
                name.clone(),
                input["description"].as_str().unwrap_or(label).to_owned(),
            ));
        }
        name
    }
}

fn shouted(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        .to_shouty_snake_case()
}
