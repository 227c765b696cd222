//! What lines have in common: fixed text, and slots where they differ or hold a value.

use mcp_bindgen_manifest::text::escape;

use crate::learn::tokens::{Argument, Line, Role, Token, is_bool, is_number};
use crate::learn::words::{is_among, is_plural, words};

/// Lines with more forms than this have no layout.
pub(super) const MOST_FORMS: usize = 4;

/// A line with more of the server's words and marks than this is prose.
const MOST_FIXED_TOKENS: usize = 64;

#[derive(Debug, Clone)]
pub(super) enum Part<'a> {
    Fixed(String),
    Slot(Slot<'a>),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Slot<'a> {
    /// What each line has there.
    pub(super) values: Vec<&'a str>,
    /// The argument that it repeats, in every line.
    pub(super) argument: Option<&'a Argument>,
    /// Where the text around it would give a poor one.
    pub(super) name: Option<String>,
    pub(super) has_lines: bool,
}

/// A template before its slots have names and types.
#[derive(Debug, Clone, Default)]
pub(super) struct Form<'a> {
    pub(super) parts: Vec<Part<'a>>,
}

/// How far a word that all lines share is trusted to be the server's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Whole replies, or their headings: every shared word is.
    Sentence,
    /// The records of a list, which are mostly data: only labels and units are.
    Record,
}

impl<'a> Form<'a> {
    /// The one form of all `lines`, in which a slot may be empty.
    pub(super) fn of(lines: &[&Line<'a>], kind: Kind) -> Option<Self> {
        Some(Alignment::new(lines, kind)?.form())
    }

    /// A form for each way in which `lines` are laid out, the longest first.
    pub(super) fn alternatives(lines: &[&Line<'a>], kind: Kind) -> Option<Vec<Self>> {
        let (mut groups, mut forms) = (vec![lines.to_vec()], Vec::new());
        while let Some(lines) = groups.pop() {
            let alignment = Alignment::new(&lines, kind)?;
            match alignment.split(kind) {
                Some(halves) => groups.extend(halves),
                None => forms.push(alignment.form()),
            }
            if groups.len() + forms.len() > MOST_FORMS {
                return None;
            }
        }
        Self::longest_first(&mut forms);
        Some(forms)
    }

    /// A slot takes any text, so a short form would match what a longer one is for.
    pub(super) fn longest_first(forms: &mut [Self]) {
        forms.sort_by_key(|form| std::cmp::Reverse(form.fixed_text().len()));
    }

    pub(super) fn push_fixed(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Fixed(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.parts.push(Part::Fixed(text.into())),
        }
    }

    /// Adds `line` on a line of its own.
    pub(super) fn push_line(&mut self, line: Self) {
        if !self.parts.is_empty() {
            self.push_fixed("\n");
        }
        for part in line.parts {
            match part {
                Part::Fixed(text) => self.push_fixed(&text),
                slot => self.parts.push(slot),
            }
        }
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = &Slot<'a>> {
        self.parts.iter().filter_map(|part| match part {
            Part::Slot(slot) => Some(slot),
            Part::Fixed(_) => None,
        })
    }

    /// All of its fixed text, with a space for each slot.
    pub(super) fn fixed_text(&self) -> String {
        let texts = self.parts.iter().map(|part| match part {
            Part::Fixed(text) => text,
            Part::Slot(_) => " ",
        });
        texts.collect()
    }

    pub(super) fn words(&self) -> Vec<String> {
        words(&self.fixed_text())
    }

    /// The template, with every slot dropped, as `under` and `empty` have them.
    pub(super) fn without_fields(&self) -> String {
        let (mut template, mut follows_count) = (String::new(), false);
        for part in &self.parts {
            match part {
                // `3 results` will be `1 result` one day.
                Part::Fixed(text) if follows_count && text.starts_with(' ') => {
                    let is_noun = |c: char| c.is_alphabetic();
                    let rest = text[1..].trim_start_matches(is_noun);
                    let is_counted = text[1..].starts_with(char::is_lowercase)
                        && !is_among(&text[1..text.len() - rest.len()], "of to in for and");
                    template += &escape(if is_counted { rest } else { text });
                }
                Part::Fixed(text) => template += &escape(text),
                Part::Slot(_) if template.ends_with("{_}") => {}
                Part::Slot(_) => template += "{_}",
            }
            follows_count = matches!(part, Part::Slot(slot) if slot.is_numeric());
        }
        template.trim().to_owned()
    }
}

impl Slot<'_> {
    pub(super) fn is_numeric(&self) -> bool {
        !self.values.is_empty() && self.values.iter().all(|value| is_number(value))
    }
}

/// Lines, cut at the tokens that all of them have.
struct Alignment<'l, 'a> {
    lines: Vec<&'l Line<'a>>,
    /// For each line, the indexes of those tokens.
    anchors: Vec<Vec<usize>>,
}

impl<'l, 'a> Alignment<'l, 'a> {
    fn new(lines: &[&'l Line<'a>], kind: Kind) -> Option<Self> {
        let candidates = Vec::from_iter(lines.iter().map(|line| candidates(line, kind)));
        let texts =
            |at: usize| Vec::from_iter(candidates[at].iter().map(|&it| lines[at].tokens[it].text));
        if lines.is_empty() || candidates.iter().any(|it| it.len() > MOST_FIXED_TOKENS) {
            return None;
        }
        let common =
            (1..lines.len()).fold(texts(0), |common, at| longest_common(&common, &texts(at)));
        let place = |(line, candidates): (&&Line<'a>, &Vec<usize>)| {
            let mut rest = candidates.iter().copied();
            let next = |text: &&str| rest.find(|&at| line.tokens[at].text == *text);
            let mut places = Vec::from_iter(common.iter().filter_map(next));
            // A closing mark is the one that ends the line, as it will be for the template.
            if let (Some(place), Some(last)) = (places.last_mut(), line.tokens.last())
                && line.tokens[*place].text == last.text
            {
                *place = line.tokens.len() - 1;
            }
            places
        };
        let anchors = lines.iter().zip(&candidates).map(place).collect();
        let lines = lines.to_vec();
        Some(Self { lines, anchors })
    }

    /// What a line has before the anchor `index`, or after the last one.
    fn gap(&self, line: usize, index: usize) -> Gap<'l, 'a> {
        let (anchors, line) = (&self.anchors[line], self.lines[line]);
        let before = index.checked_sub(1).map(|index| anchors[index]);
        let after = anchors.get(index).copied();
        let tokens = before.map_or(0, |at| at + 1)..after.unwrap_or(line.tokens.len());
        let start = before.map_or(0, |at| line.tokens[at].span.end);
        let end = after.map_or(line.text.len(), |at| line.tokens[at].span.start);
        Gap {
            line,
            tokens: &line.tokens[tokens],
            text: &line.text[start..end],
        }
    }

    fn gaps(&self, index: usize) -> Vec<Gap<'l, 'a>> {
        Vec::from_iter((0..self.lines.len()).map(|line| self.gap(line, index)))
    }

    /// Two groups of lines, if some have a part that one slot would swallow or leave empty.
    fn split(&self, kind: Kind) -> Option<[Vec<&'l Line<'a>>; 2]> {
        let layout = |gap: &Gap<'_, '_>| match gap.tokens {
            [] => 0,
            [_, _, ..] if kind == Kind::Sentence && gap.tokens.iter().any(|it| !it.is_fixed()) => {
                gap.tokens.len()
            }
            _ => 1,
        };
        (0..=self.anchors[0].len()).find_map(|index| {
            let gaps = self.gaps(index);
            let mut halves = [Vec::new(), Vec::new()];
            for gap in &gaps {
                halves[usize::from(layout(gap) != layout(&gaps[0]))].push(gap.line);
            }
            (!halves[1].is_empty()).then_some(halves)
        })
    }

    fn form(&self) -> Form<'a> {
        let mut form = Form::default();
        for index in 0..=self.anchors[0].len() {
            fill(&mut form, self.gaps(index));
            let anchor = self.anchors[0].get(index);
            form.push_fixed(anchor.map_or("", |&at| self.lines[0].tokens[at].text));
        }
        form
    }
}

#[derive(Clone, Copy)]
struct Gap<'l, 'a> {
    line: &'l Line<'a>,
    tokens: &'l [Token<'a>],
    /// With the white space around the tokens.
    text: &'a str,
}

/// Adds the slots for what the lines have between two anchors.
fn fill<'a>(form: &mut Form<'a>, mut gaps: Vec<Gap<'_, 'a>>) {
    let filled = || gaps.iter().filter(|gap| !gap.tokens.is_empty());
    let leading = filled().map(|it| &it.text[..it.text.len() - it.text.trim_start().len()]);
    let trailing = filled().map(|it| &it.text[it.text.trim_end().len()..]);
    let (Some(leading), Some(trailing)) = (shortest(leading), shortest(trailing)) else {
        return form.push_fixed(shortest(gaps.iter().map(|it| it.text)).unwrap_or_default());
    };
    form.push_fixed(leading);
    // A first word that is a number, a code or an argument in every line is a field of its own.
    while gaps.iter().all(starts_with_field) && is_one_kind(&gaps) {
        let firsts = gaps.iter().map(|gap| Gap {
            tokens: &gap.tokens[..1],
            ..*gap
        });
        form.parts.push(slot(&Vec::from_iter(firsts)));
        form.push_fixed(" ");
        gaps.iter_mut()
            .for_each(|gap| gap.tokens = &gap.tokens[1..]);
    }
    form.parts.push(slot(&gaps));
    form.push_fixed(trailing);
}

fn shortest<'a>(texts: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    texts.min_by_key(|text| text.len())
}

fn starts_with_field(gap: &Gap<'_, '_>) -> bool {
    matches!(gap.tokens, [first, second, ..] if gap.line.text[first.span.end..second.span.start] == *" ")
}

fn is_one_kind(gaps: &[Gap<'_, '_>]) -> bool {
    let all = |test: &dyn Fn(&Token<'_>) -> bool| gaps.iter().all(|gap| test(&gap.tokens[0]));
    let is_hash = |text: &str| text.len() >= 7 && text.bytes().all(|it| it.is_ascii_hexdigit());
    all(&|it| it.is_argument())
        || all(&|it| is_number(it.text))
        || all(&|it| is_hash(it.text) || is_code(it.text))
}

/// Such as `GET` or `WARN`.
fn is_code(text: &str) -> bool {
    text.len() > 1 && text.bytes().all(|it| it.is_ascii_uppercase())
}

fn slot<'a>(gaps: &[Gap<'_, 'a>]) -> Part<'a> {
    let values = Vec::from_iter(gaps.iter().map(|gap| gap.line.text_of(gap.tokens)));
    let mut arguments = gaps.iter().filter_map(|gap| match gap.tokens {
        [
            Token {
                role: Role::Argument(argument),
                ..
            },
        ] => Some(*argument),
        _ => None,
    });
    let first = arguments.next();
    let argument = first.filter(|first| arguments.all(|it| it.name == first.name));
    // `row` in one line and `rows` in another is grammar, not data.
    let plural = values.iter().find(|it| is_plural(it) && !it.contains(' '));
    let is_grammar = plural.is_some_and(|plural| {
        let singular = &plural[..plural.len() - 1];
        values.contains(&singular) && values.iter().all(|it| it == plural || *it == singular)
    });
    Part::Slot(Slot {
        values,
        argument,
        name: is_grammar.then(|| "_".into()),
        has_lines: false,
    })
}

/// The indexes of the tokens that may be fixed text.
fn candidates(line: &Line<'_>, kind: Kind) -> Vec<usize> {
    let tokens = &line.tokens;
    let is_label = |at: usize| {
        let mut rest = tokens[at..]
            .iter()
            .skip_while(|it| it.is_word() || it.text == "*");
        rest.next().is_some_and(|it| matches!(it.text, ":" | "="))
    };
    let is_unit = |at: usize| {
        let is_last = tokens
            .get(at + 1)
            .is_none_or(|next| next.role == Role::Mark);
        at > 1 && is_number(tokens[at - 1].text) && is_last
    };
    let is_candidate = |&at: &usize| match tokens[at].role {
        Role::Word if kind == Kind::Record => is_label(at) || is_unit(at),
        Role::Word => !is_bool(tokens[at].text),
        role => role == Role::Mark,
    };
    (0..tokens.len()).filter(is_candidate).collect()
}

/// The longest common subsequence.
fn longest_common<'a>(a: &[&'a str], b: &[&'a str]) -> Vec<&'a str> {
    let mut lengths = vec![vec![0_u8; b.len() + 1]; a.len() + 1];
    for i in (0..a.len()).rev() {
        for j in (0..b.len()).rev() {
            lengths[i][j] = match a[i] == b[j] {
                true => lengths[i + 1][j + 1] + 1,
                false => lengths[i + 1][j].max(lengths[i][j + 1]),
            };
        }
    }
    let (mut common, mut i, mut j) = (Vec::new(), 0, 0);
    while i < a.len() && j < b.len() {
        if a[i] == b[j] {
            common.push(a[i]);
            (i, j) = (i + 1, j + 1);
        } else if lengths[i + 1][j] > lengths[i][j + 1] {
            i += 1;
        } else {
            j += 1;
        }
    }
    common
}
