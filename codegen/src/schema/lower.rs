//! Gives each schema a [`Shape`], visiting a shared or recursive one once.

use std::collections::{BTreeMap, HashMap, HashSet};

use mcp_bindgen_manifest::schema::{
    Addresses, Alternative, Conjunction, Expander, Focus, Items, Json, Loss, Part, each,
};
use serde_json::Value;

use super::constraints::{Rules, compiles};
use super::model::{Arm, Def, DefId, Enum, Kind, Literal, Shape, Side, Struct, Union};
use super::notes::Notes;
use super::options::TypeOptions;

/// rustc gives up on a type that is 128 steps deep, and a caller's own types take some of those.
/// What each level costs is in [`Shape::cost`].
const MAX_COST: usize = 104;
pub(super) const STRUCT_COST: usize = 2;
const UNION_COST: usize = 1;

/// The most objects and lists in one union.
const MAX_ALTERNATIVES: usize = 1024;

/// The standard library's traits stop at tuples of this many.
const MAX_TUPLE: usize = 12;

/// A conjunction's identity, whether it is marked nullable, its format's place, and its rules.
type OptionKey = (
    (Addresses, Option<Loss>),
    bool,
    Option<usize>,
    Option<Rules>,
);

type Identity = Vec<(Option<Json>, Addresses)>;

/// Schemas of which a value fits all of at least one list.
pub(super) type Options<'a> = [Vec<&'a Value>];

/// The types found so far. Equal ones under one property name are a single type.
#[derive(Default)]
pub(super) struct Defs {
    pub(super) all: Vec<Def>,
    /// How deep the compiler must go to reach the bottom of each.
    heights: Vec<usize>,
    by_content: HashMap<(String, Option<Side>, Kind), DefId>,
}

pub(super) struct Lowering<'a, 'd> {
    pub(super) side: Side,
    pub(super) root: &'a Value,
    pub(super) expander: Expander<'a>,
    pub(super) defs: &'d mut Defs,
    options: &'d TypeOptions,
    /// The property that is being lowered.
    pub(super) property: String,
    /// A pattern of that property, or of its items, that does not compile.
    pub(super) bad_pattern: Option<String>,
    /// The cost of the levels above.
    depth: usize,
    finished: HashMap<Vec<OptionKey>, (Shape, Notes, Option<String>)>,
    named: HashMap<Identity, Shape>,
    /// Named types that were met again, perhaps from inside themselves.
    revisited: HashSet<DefId>,
    /// The lists and maps since the last named type. Only a name can close a cycle.
    unnamed: Vec<Identity>,
}

impl<'a, 'd> Lowering<'a, 'd> {
    pub(super) fn new(
        root: &'a Value,
        side: Side,
        options: &'d TypeOptions,
        defs: &'d mut Defs,
    ) -> Self {
        Self {
            side,
            root,
            expander: Expander::new(root, Focus::Types),
            defs,
            options,
            property: String::new(),
            bad_pattern: None,
            depth: 0,
            finished: HashMap::new(),
            named: HashMap::new(),
            revisited: HashSet::new(),
            unnamed: Vec::new(),
        }
    }

    pub(super) fn conjunctions(&mut self, options: &Options<'a>) -> Vec<Conjunction<'a>> {
        let options = options.iter().map(|all| self.expander.conjunction(all));
        options.filter(|all| !all.is_forbidden()).collect()
    }

    pub(super) fn shape(&mut self, options: &Options<'a>) -> Shape {
        let options = self.conjunctions(options);
        self.lower(options).0
    }

    pub(super) fn lower(&mut self, options: Vec<Conjunction<'a>>) -> (Shape, Notes) {
        let outer: Vec<Part> = options.iter().flat_map(|all| all.parts.clone()).collect();
        let key = options.iter();
        let key = key.map(|all| {
            (
                all.identity(),
                all.is_marked_nullable(),
                self.format(&all.parts),
                self.rules(&all.parts),
            )
        });
        let key: Vec<_> = key.collect();
        let (shape, inner, bad_pattern) = match self.finished.get(&key) {
            Some(finished) => finished.clone(),
            None => {
                let (shape, notes) = match expand(&mut self.expander, options) {
                    Ok(alternatives) => self.alternatives(alternatives, outer.len()),
                    Err(loss) => (Shape::Any(Some(loss)), Notes::default()),
                };
                let lowered = (shape, notes, self.bad_pattern.take());
                self.finished.insert(key, lowered.clone());
                lowered
            }
        };
        self.bad_pattern = bad_pattern;
        let mut notes = Notes::new(&outer);
        notes.description = notes.description.or(inner.description);
        let is_new = |fact: &(_, _)| notes.facts.iter().all(|known| known.0 != fact.0);
        let facts: Vec<_> = inner.facts.into_iter().filter(is_new).collect();
        notes.facts.extend(facts);
        match self.depth + self.height(&shape) > MAX_COST {
            true => (Shape::Any(Some(Loss::Depth)), notes),
            false => (shape, notes),
        }
    }

    /// The shape, and the notes of the one arm of an optional, which `outer` parts stand around.
    fn alternatives(&mut self, all: Vec<Alternative<'a>>, outer: usize) -> (Shape, Notes) {
        let (nulls, all): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.json == Some(Json::Null));
        let notes = match all.as_slice() {
            [only] => Notes::new(only.parts.get(outer..).unwrap_or_default()),
            _ => Notes::default(),
        };
        let shape = match (all.iter().find(|it| it.json.is_none()), all.as_slice()) {
            (Some(any), _) => Shape::Any(any.loss),
            (None, []) => Shape::Any(nulls.is_empty().then_some(Loss::Contradiction)),
            (None, [only]) if only.json >= Some(Json::Array) => self.compound(only),
            (None, _) => self.choice(&all),
        };
        match nulls.is_empty() {
            true => (shape, notes),
            false => (Shape::Nullable(shape.into()), notes),
        }
    }

    fn choice(&mut self, all: &[Alternative<'a>]) -> Shape {
        let scalars = self.scalars(all);
        let literals = self.literals(all);
        let compounds = all.iter().filter(|it| it.json >= Some(Json::Array));
        match (compounds.clone().next(), scalars.as_slice()) {
            (None, [Shape::String]) if literals.is_empty() => self.string(all),
            (None, [only]) if literals.is_empty() => only.clone(),
            (None, [] | [Shape::String]) => self.named(all, 0, |_| {
                let (values, open) = (literals, !scalars.is_empty());
                Kind::Enum(Enum { values, open })
            }),
            _ => self.named(all, UNION_COST, |this| {
                let mut shapes = scalars.clone();
                shapes.extend(compounds.map(|it| this.compound(it)));
                let mut distinct = HashSet::new();
                shapes.retain(|shape| distinct.insert(shape.clone()));
                // A free object takes anything, so it comes last.
                shapes.sort_by_key(|shape| matches!(shape, Shape::Map(_) | Shape::Any(_)));
                let arm = |shape| Arm {
                    name: String::new(),
                    shape,
                    tag: None,
                };
                let named = each(&all[0].parts, "discriminator");
                let named = named.first().and_then(|it| it["propertyName"].as_str());
                Kind::Union(Union {
                    literals,
                    arms: shapes.into_iter().map(arm).collect(),
                    discriminator: named.map(String::from),
                    takes_output: false,
                })
            }),
        }
    }

    /// The user's type, if every alternative has its format.
    fn string(&mut self, all: &[Alternative]) -> Shape {
        let mut formats = all.iter().map(|it| self.format(&it.parts));
        let first = formats.next().flatten();
        match first.filter(|_| formats.all(|other| other == first)) {
            Some(place) => Shape::Format(self.options.formats[place].stem.clone()),
            None => self.checked(all).unwrap_or(Shape::String),
        }
    }

    fn rules(&self, parts: &[Part]) -> Option<Rules> {
        let is_checked = self.options.constraints && self.side == Side::Input;
        is_checked.then(|| Rules::of(parts))?
    }

    /// It is not `named`, since an alternative's identity leaves its rules out.
    fn checked(&mut self, all: &[Alternative]) -> Option<Shape> {
        let [only] = all else { return None };
        let rules = self.rules(&only.parts)?;
        if !rules.pattern.as_deref().is_none_or(compiles) {
            self.bad_pattern = rules.pattern;
            return None;
        }
        let id = self.reserve(all);
        Some(self.define(id, Kind::Checked(rules, self.property.clone()), 1))
    }

    /// The place of the outermost `format` among those that the declaration has a type for.
    fn format(&self, parts: &[Part]) -> Option<usize> {
        if self.options.formats.is_empty() {
            return None;
        }
        let name = parts.iter().find_map(|part| part.get("format")?.as_str())?;
        self.options
            .formats
            .iter()
            .position(|format| format.name == name)
    }

    fn scalars(&self, all: &[Alternative]) -> Vec<Shape> {
        let has = |json| {
            let is_open = |it: &Alternative| json != Json::String || it.listed.is_none();
            all.iter().any(|it| it.json == Some(json) && is_open(it))
        };
        let mut integers = all.iter().filter(|it| it.json == Some(Json::Integer));
        let numeric = match (has(Json::Number), has(Json::Integer)) {
            (true, _) => Some(Shape::Number),
            (_, true) if self.side == Side::Input => Some(Shape::Integer),
            (_, true) if integers.all(|it| is_unsigned(&it.parts)) => Some(Shape::Unsigned),
            (_, integer) => integer.then_some(Shape::Integer),
        };
        let flag = has(Json::Bool).then_some(Shape::Bool);
        let text = has(Json::String).then_some(Shape::String);
        [flag, numeric, text].into_iter().flatten().collect()
    }

    /// The listed strings, unless they are a reply's and any string may come as well.
    fn literals(&self, all: &[Alternative]) -> Vec<Literal> {
        let mut listed = BTreeMap::new();
        for it in all.iter().filter(|it| it.json == Some(Json::String)) {
            let notes = match it.listed.as_deref() {
                None if self.side == Side::Output => return Vec::new(),
                Some([_]) if all.len() > 1 => Notes::describing(&it.parts[it.parts.len() - 1..]),
                _ => Notes::default(),
            };
            let texts = it.listed.iter().flatten().filter_map(|it| it.as_str());
            listed.extend(texts.map(|text| (text, notes.clone())));
        }
        let literal = |(wire, notes): (&str, Notes)| Literal {
            wire: wire.into(),
            name: String::new(),
            notes,
        };
        listed.into_iter().map(literal).collect()
    }

    fn compound(&mut self, it: &Alternative<'a>) -> Shape {
        if it.json == Some(Json::Object) {
            return self.object(it);
        }
        let Items {
            positions: mut options,
            rest,
            is_tuple,
        } = Items::of(&it.parts);
        if is_tuple && options.len() <= MAX_TUPLE {
            return self.unnamed(it, Shape::Tuple(Vec::new()).cost(), |this| {
                let items = options.chunks(1).map(|item| this.shape(item));
                let tuple = Shape::Tuple(items.collect());
                match size(&tuple) > MAX_TUPLE * MAX_TUPLE {
                    true => Shape::Any(Some(Loss::Size)),
                    false => tuple,
                }
            });
        }
        if options.is_empty() || !rest.is_empty() {
            options.push(rest);
        }
        self.collection(it, Shape::List, &options)
    }

    pub(super) fn collection(
        &mut self,
        it: &Alternative,
        wrap: fn(Box<Shape>) -> Shape,
        items: &Options<'a>,
    ) -> Shape {
        let cost = wrap(Shape::Bool.into()).cost();
        self.unnamed(it, cost, |this| wrap(this.shape(items).into()))
    }

    fn unnamed(
        &mut self,
        it: &Alternative,
        cost: usize,
        build: impl FnOnce(&mut Self) -> Shape,
    ) -> Shape {
        let identity = vec![it.identity()];
        if self.unnamed.contains(&identity) {
            return Shape::Any(Some(Loss::Cycle));
        }
        self.unnamed.push(identity);
        let shape = self.deeper(cost, build);
        self.unnamed.pop();
        shape.unwrap_or(Shape::Any(Some(Loss::Depth)))
    }

    fn deeper<T>(&mut self, cost: usize, build: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.depth += cost;
        let built = (self.depth <= MAX_COST).then(|| build(self));
        self.depth -= cost;
        built
    }

    /// The type for `all`. It has its id before `build` runs, so that it can contain itself.
    pub(super) fn named(
        &mut self,
        all: &[Alternative],
        cost: usize,
        build: impl FnOnce(&mut Self) -> Kind,
    ) -> Shape {
        let identity: Identity = all.iter().map(Alternative::identity).collect();
        if let Some(shape) = self.named.get(&identity) {
            if let Shape::Named(id) = shape {
                self.revisited.insert(*id);
            }
            return shape.clone();
        }
        let id = self.reserve(all);
        self.named.insert(identity.clone(), Shape::Named(id));
        let outer = std::mem::take(&mut self.unnamed);
        let kind = self.deeper(cost, build);
        self.unnamed = outer;
        let Some(kind) = kind else {
            self.named.remove(&identity);
            return Shape::Any(Some(Loss::Depth));
        };
        let shape = self.define(id, kind, cost);
        self.named.insert(identity, shape.clone());
        shape
    }

    fn reserve(&mut self, all: &[Alternative]) -> DefId {
        let id = self.defs.all.len();
        let is_shared = |name: &&String| all.iter().all(|it| it.names.contains(name));
        let own_parts = all[0].parts.last().filter(|_| all.len() == 1);
        self.defs.all.push(Def {
            kind: Kind::Struct(Struct::default()),
            is_input: false,
            is_output: false,
            source_name: all[0].names.iter().rfind(is_shared).cloned(),
            notes: Notes::describing(own_parts.copied().as_slice()),
        });
        self.defs.heights.push(0);
        id
    }

    fn define(&mut self, mut id: DefId, kind: Kind, cost: usize) -> Shape {
        let tallest = kind.shapes().into_iter().map(|it| self.height(it)).max();
        self.defs.heights[id] = cost + tallest.unwrap_or_default();
        if !self.revisited.contains(&id) {
            if let Kind::Union(Union { literals, arms, .. }) = &kind
                && let ([], [only]) = (literals.as_slice(), arms.as_slice())
            {
                return only.shape.clone();
            }
            let side = (!matches!(kind, Kind::Enum(_))).then_some(self.side);
            let name = self.defs.all[id].source_name.as_ref();
            let name = name.map_or_else(|| self.property.clone(), |name| format!("#{name}"));
            let content = (name, side, kind.clone());
            id = *self.defs.by_content.entry(content).or_insert(id);
        }
        let def = &mut self.defs.all[id];
        if !def.is_input && !def.is_output {
            def.kind = kind;
        }
        def.is_input |= self.side == Side::Input;
        def.is_output |= self.side == Side::Output;
        Shape::Named(id)
    }

    fn height(&self, shape: &Shape) -> usize {
        match shape {
            Shape::Named(id) => self.defs.heights[*id],
            _ => {
                let tallest = shape.inner().iter().map(|it| self.height(it)).max();
                shape.cost() + tallest.unwrap_or_default()
            }
        }
    }
}

impl Shape {
    /// The steps that rustc takes through this level, when it checks that a type is `Send`.
    fn cost(&self) -> usize {
        match self {
            Self::Tuple(_) => 2,
            Self::List(_) => 3,
            Self::Map(_) => 5,
            _ => 0,
        }
    }
}

pub(super) fn expand<'a>(
    expander: &mut Expander<'a>,
    options: Vec<Conjunction<'a>>,
) -> Result<Vec<Alternative<'a>>, Loss> {
    let found = expander.expand(options)?;
    let compounds = found.iter().filter(|it| it.json >= Some(Json::Array));
    match compounds.count() {
        ..=MAX_ALTERNATIVES => Ok(found),
        _ => Err(Loss::Size),
    }
}

fn size(shape: &Shape) -> usize {
    1 + shape.inner().iter().map(size).sum::<usize>()
}

fn is_unsigned(parts: &[Part]) -> bool {
    let any = |key, test: fn(&Value) -> bool| each(parts, key).into_iter().any(test);
    let is_large = |most: &Value| most.as_f64().is_some_and(|most| most > i64::MAX as f64);
    any("format", |format| format == "uint64")
        || (any("maximum", is_large) && any("minimum", |least| least.is_u64()))
}
