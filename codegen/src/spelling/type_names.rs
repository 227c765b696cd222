//! Names the types of one tool.
//!
//! A type claims its full path, such as `OutputIssuesItemState`, which nothing that the server
//! adds elsewhere takes away, and shorter names, such as `State`. It answers to each claim that no
//! other type has with as good a right.

use std::collections::{BTreeMap, BTreeSet};

use crate::names::{Ladder, MAX_LENGTH, Style, plain};
use crate::schema::{DefId, Kind, Model, Shape};

/// How often a type that is used in many places passes those paths on to its fields.
const MAX_REVISITS: usize = 512;

/// The right to a name, best first. Among nested properties, the shallower has the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Right {
    Argument,
    Path,
    InputDefinition,
    InputProperty(usize),
    OutputProperty(usize),
    /// An input's beats an output's, so that a new output schema takes no name from a caller.
    Singular {
        in_output: bool,
        depth: usize,
    },
}

/// For each type that is in use, the name that it is declared with, then its aliases.
pub(crate) type TypeNames = BTreeMap<DefId, Vec<String>>;

#[derive(Clone)]
struct Place {
    path: String,
    /// The property's name, and what has been added to it since.
    short: String,
    /// The property's name alone, while no type has taken it.
    bare: Option<String>,
    depth: usize,
    in_output: bool,
}

struct Claims<'a> {
    model: &'a Model,
    by_name: BTreeMap<String, Vec<(Right, DefId)>>,
    /// The first path to each type.
    paths: BTreeMap<DefId, String>,
    /// The names that an item claims from its list or map. They serve only as aliases.
    wholes: BTreeSet<(DefId, String)>,
    ancestors: Vec<DefId>,
    revisits: usize,
}

pub(crate) fn type_names(model: &Model) -> TypeNames {
    let mut claims = Claims {
        model,
        by_name: BTreeMap::new(),
        paths: BTreeMap::new(),
        wholes: BTreeSet::new(),
        ancestors: Vec::new(),
        revisits: 0,
    };
    let root = |in_output| Place {
        path: String::new(),
        short: String::new(),
        bare: None,
        depth: 0,
        in_output,
    };
    for argument in &model.arguments {
        claims.visit(&argument.shape, &root(false).property(&argument.name));
    }
    if let Some(output) = &model.output {
        // The name `Output` itself is for the whole type, `Option` included.
        let is_nullable = matches!(output.shape, Shape::Nullable(_))
            && matches!(output.shape.inner(), [Shape::Named(_)]);
        let mut place = root(true).then(if is_nullable { "Value" } else { "" });
        place.path.insert_str(0, "Output");
        claims.visit(&output.shape, &place);
    }
    claims.settle()
}

impl Place {
    fn property(&self, name: &str) -> Self {
        let mut name = plain(name, Style::Type);
        if ["Builder", "Output"].contains(&name.as_str()) {
            name.push('_');
        }
        Self {
            path: format!("{}{name}", self.path),
            short: name.clone(),
            bare: Some(name),
            depth: self.depth + 1,
            in_output: self.in_output,
        }
    }

    fn then(&self, suffix: &str) -> Self {
        Self {
            path: format!("{}{suffix}", self.path),
            short: format!("{}{suffix}", self.short),
            ..self.clone()
        }
    }
}

impl Claims<'_> {
    fn visit(&mut self, shape: &Shape, place: &Place) {
        match shape {
            Shape::Named(id) => self.visit_def(*id, place),
            Shape::Nullable(inner) => self.visit(inner, place),
            Shape::List(items) => self.visit(items, &place.then("Item")),
            Shape::Map(values) => self.visit(values, &place.then("Value")),
            Shape::Tuple(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit(item, &place.then(&format!("Item{index}")));
                }
            }
            _ => {}
        }
    }

    fn visit_def(&mut self, id: DefId, place: &Place) {
        let def = &self.model.defs[id];
        let (path_right, short_right) = match (place.in_output, place.depth) {
            (false, 1) => (Right::Argument, Right::Argument),
            (false, depth) => (Right::Path, Right::InputProperty(depth)),
            (true, depth) => (Right::Path, Right::OutputProperty(2 * depth)),
        };
        self.claim(&place.path, path_right, id);
        self.claim(&place.short, short_right, id);
        if let Some(bare) = place.bare.as_ref().filter(|bare| **bare != place.short) {
            self.claim(bare, short_right, id);
            self.wholes.insert((id, bare.clone()));
            let (in_output, depth) = (place.in_output, place.depth);
            self.claim(&singular(bare), Right::Singular { in_output, depth }, id);
        }
        let is_first = !self.paths.contains_key(&id);
        self.paths.entry(id).or_insert_with(|| place.path.clone());
        let mut inside = Place {
            bare: None,
            ..place.clone()
        };
        if let Some(source) = &def.source_name {
            let name = plain(source, Style::Type);
            inside.path = match place.in_output {
                true => format!("Output{name}"),
                false => name.clone(),
            };
            // Below the result's own properties, and above deeper ones.
            let own = place.in_output.then_some(Right::OutputProperty(3));
            self.claim(&name, own.unwrap_or(Right::InputDefinition), id);
            self.claim(&inside.path, Right::InputDefinition, id);
        }
        if self.ancestors.contains(&id) || (!is_first && self.revisits == MAX_REVISITS) {
            return;
        }
        if def.source_name.is_some() && is_first {
            self.visit_parts(id, &inside);
        }
        self.revisits += usize::from(!is_first);
        inside.path.clone_from(&place.path);
        // A definition's fields go by its name; only a tool's own roots add their paths.
        if def.source_name.is_none() || place.depth <= 1 {
            self.visit_parts(id, &inside);
        }
    }

    fn visit_parts(&mut self, id: DefId, place: &Place) {
        self.ancestors.push(id);
        match &self.model.defs[id].kind {
            Kind::Struct(it) => {
                for field in &it.fields {
                    self.visit(&field.shape, &place.property(&field.name));
                }
                if let Some(free) = &it.free {
                    self.visit(free, &place.then("Value"));
                }
            }
            Kind::Union(union) => {
                for arm in &union.arms {
                    let is_list = matches!(arm.shape, Shape::List(_)) && arm.name == "List";
                    self.visit(
                        &arm.shape,
                        &place.then(if is_list { "" } else { &arm.name }),
                    );
                }
            }
            Kind::Enum(_) | Kind::Checked(..) => {}
        }
        self.ancestors.pop();
    }

    fn claim(&mut self, name: &str, right: Right, id: DefId) {
        let is_output = self.model.output.as_ref().map(|it| &it.shape) == Some(&Shape::Named(id));
        let is_reserved = name == "Builder" || name == "Self" || (name == "Output" && !is_output);
        if !name.is_empty() && name.len() <= MAX_LENGTH && !is_reserved {
            let claims = self.by_name.entry(name.into()).or_default();
            claims.push((right, id));
        }
    }

    fn settle(self) -> TypeNames {
        let mut won = BTreeMap::<DefId, Vec<(Right, String)>>::new();
        for (name, claims) in &self.by_name {
            let Some(&(best, id)) = claims.iter().min() else {
                continue;
            };
            if claims.iter().all(|claim| claim.0 > best || claim.1 == id) {
                won.entry(id).or_default().push((best, name.clone()));
            }
        }
        let mut names = TypeNames::new();
        for (&id, path) in &self.paths {
            let source = self.model.defs[id].source_name.as_ref();
            let source = source.map(|name| plain(name, Style::Type));
            let mut own = won.remove(&id).unwrap_or_default();
            own.sort_by_key(|(right, name)| {
                let is_source = source.as_ref() == Some(name);
                let is_guess = matches!(right, Right::Singular { .. }) || name == "Item";
                // `LabelsItem` says more than `Labels`.
                let is_plural = self.wholes.contains(&(id, name.clone()));
                (
                    name != "Output",
                    !is_source,
                    is_guess,
                    is_plural,
                    name.len(),
                )
            });
            let mut own: Vec<_> = own.into_iter().map(|(_, name)| name).collect();
            if own.is_empty() {
                own.push(self.last_resort(id, path));
            }
            names.insert(id, own);
        }
        names
    }

    /// For a type whose every name is another's too.
    fn last_resort(&self, id: DefId, path: &str) -> String {
        let stem = plain(path, Style::Type);
        let rivals = self.paths.range(..id).filter(|(_, other)| *other == path);
        let identity = format!("{path} {}", rivals.count());
        let mut ladder = Ladder(vec![stem]).or_hashed(&identity, Style::Type);
        ladder.0.swap_remove(1)
    }
}

fn singular(name: &str) -> String {
    let endings = [
        ("ies", "y"),
        ("sses", "ss"),
        ("tuses", "tus"),
        ("xes", "x"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("ss", "ss"),
        ("us", "us"),
        ("s", ""),
    ];
    let replaced = |(plural, one): &(&str, &str)| Some(name.strip_suffix(plural)?.to_owned() + one);
    endings.iter().find_map(replaced).unwrap_or_default()
}
