//! The stubs that a mock was given, and which of them answers a request.

use std::sync::{Arc, Mutex};

use serde_json::{Map, Value};

use super::outcome::Outcome;

/// Makes the outcome of a request from its arguments.
pub(super) type Answer = Arc<Mutex<dyn FnMut(&Value) -> Outcome + Send>>;

/// What is stubbed, by the server's name for it.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Subject {
    Tool(String),
    Prompt(String),
    /// A URI, or a template of them.
    Resource(String),
}

pub(super) struct Rule {
    pub(super) subject: Subject,
    /// The arguments that a request must have.
    pub(super) when: Map<String, Value>,
    /// How many more requests it answers, if there is a limit.
    pub(super) left: Option<usize>,
    pub(super) answer: Answer,
}

#[derive(Default)]
pub(super) struct Rules(Vec<Rule>);

impl Rules {
    /// A rule with no limit replaces another such for the same requests.
    pub(super) fn add(&mut self, rule: Rule) {
        let is_replaced = |old: &&mut Rule| {
            (&old.subject, &old.when, old.left, rule.left)
                == (&rule.subject, &rule.when, None, None)
        };
        match self.0.iter_mut().find(is_replaced) {
            Some(old) => *old = rule,
            None => self.0.push(rule),
        }
    }

    pub(super) fn has(&self, subject: &Subject) -> bool {
        self.0.iter().any(|rule| rule.subject == *subject)
    }

    /// Rules with a limit go first, and the one that takes every request goes last.
    pub(super) fn take(
        &mut self,
        subject: &Subject,
        fits: impl Fn(&Map<String, Value>) -> bool,
    ) -> Option<Answer> {
        let rules = self
            .0
            .iter_mut()
            .filter(|it| it.subject == *subject && it.left != Some(0) && fits(&it.when));
        let rule = rules.min_by_key(|it| it.left.is_none().then_some(it.when.is_empty()))?;
        rule.left = rule.left.map(|left| left - 1);
        Some(Arc::clone(&rule.answer))
    }
}
