//! Manifests of arbitrary tools, whose names and schemas are as awkward as they can be.

use fastrand::Rng;
use mcp_bindgen_manifest::{Manifest, Tool};
use serde_json::{Map, Value, json};

const TOOLS: usize = 6;

const WORDS: &str = "a b id type kind self Self super crate fn async gen new call clone default \
    with_extra with_json maybe_a null_a extra value item items result output builder Option String \
    Vec Box Result Some None Ok Err Default Into From str bool i64 std serde Client connection \
    shared unknown_value UnknownValue fooBar foo_bar foo-bar FOO_BAR +1 -1 1 2xl 1.0 _ __ - * <= \
    $ref properties é 名前 🦀 a/b a~b %41 {x} \" \\ is_a to_a as_str into_a from_a len eq next add";

const MARKUP: [&str; 28] = [
    "\n",
    "\n\n",
    "\r",
    "    ",
    "\t",
    "```",
    "~~~",
    "`",
    "``",
    "rust",
    "- ",
    "* ",
    "1. ",
    "> ",
    "# ",
    "<b>",
    "</",
    "[a]",
    "(b)",
    "[a]: b",
    "https://a.example",
    "*/",
    "\\",
    "|",
    "---",
    "\0",
    "\u{202e}",
    " text ",
];

pub(crate) fn manifest(seed: u64) -> Manifest {
    let mut source = Source(Rng::with_seed(seed));
    let mut manifest = Manifest::new((0..TOOLS).map(|_| source.tool()).collect());
    manifest.instructions = Some(source.prose());
    manifest
}

struct Source(Rng);

impl Source {
    fn tool(&mut self) -> Tool {
        let mut tool = json!({
            "name": self.name(),
            "description": self.prose(),
            "inputSchema": self.root(true),
        });
        if self.0.bool() {
            let is_object = self.0.bool();
            tool["outputSchema"] = self.root(is_object);
        }
        Tool::from_json(tool).unwrap()
    }

    fn name(&mut self) -> String {
        let words: Vec<_> = WORDS.split(' ').collect();
        let mut word = || self.0.choice(&words).unwrap().to_string();
        let (first, second) = (word(), word());
        match self.0.u8(..12) {
            0 => String::new(),
            1 => format!("{first} {second}"),
            2 => first + &second,
            3 => (0..3).map(|_| self.0.char(..)).collect(),
            _ => first,
        }
    }

    fn prose(&mut self) -> String {
        let pieces = 0..self.0.usize(..12);
        pieces.map(|_| self.0.choice(MARKUP).unwrap()).collect()
    }

    fn some<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.usize(1..=most)).map(|_| make(self)).collect()
    }

    fn root(&mut self, is_object: bool) -> Value {
        let mut root = match is_object {
            true => self.object(3),
            false => json!({ "allOf": [self.schema(3)] }),
        };
        root["$defs"] = json!({ "A": self.object(2), "Option": self.schema(2) });
        root
    }

    fn object(&mut self, depth: usize) -> Value {
        let properties = self.some(4, |this| (this.name(), this.schema(depth - 1)));
        let properties: Map<_, _> = properties.into_iter().collect();
        let required: Vec<_> = properties.keys().filter(|_| self.0.bool()).collect();
        let mut object =
            json!({ "type": "object", "required": required, "properties": properties });
        match self.0.u8(..6) {
            0 => object["additionalProperties"] = false.into(),
            1 => object["additionalProperties"] = self.schema(depth - 1),
            _ => {}
        }
        object
    }

    fn schema(&mut self, depth: usize) -> Value {
        let inner = |this: &mut Self| this.schema(depth - 1);
        let mut schema = match self.0.u8(..if depth == 0 { 10 } else { 20 }) {
            0 => return self.0.bool().into(),
            1..=3 => json!({ "type": self.scalar() }),
            4 => json!({ "type": self.0.choice(["array", "object", "null"]) }),
            5 => json!({ "type": [self.scalar(), "null"] }),
            6 => json!({ "enum": self.some(4, Self::name) }),
            7 => json!({ "const": self.name() }),
            8 => json!({ "enum": [self.name(), 1, true, null] }),
            9 => json!({ "$ref": self.0.choice(["#", "#/$defs/A", "#/$defs/Option"]) }),
            10 | 11 => self.object(depth),
            12 => json!({ "type": "array", "items": inner(self) }),
            13 => json!({ "type": "array", "prefixItems": self.some(3, inner), "items": false }),
            14 => json!({ "type": "object", "additionalProperties": inner(self) }),
            15 | 16 => json!({ "anyOf": self.some(4, inner) }),
            17 => json!({ "oneOf": self.some(3, |this| this.tagged(depth)) }),
            18 => json!({ "allOf": [self.object(depth), self.object(depth)] }),
            _ => json!({ "not": inner(self) }),
        };
        match self.0.u8(..8) {
            0 => schema["description"] = self.prose().into(),
            1 => schema["default"] = self.prose().into(),
            _ => {}
        }
        schema
    }

    fn scalar(&mut self) -> &'static str {
        let scalars = ["string", "integer", "number", "boolean"];
        self.0.choice(scalars).unwrap()
    }

    fn tagged(&mut self, depth: usize) -> Value {
        let mut object = self.object(depth);
        object["properties"]["tag"] = json!({ "const": self.name() });
        object["required"]
            .as_array_mut()
            .unwrap()
            .push("tag".into());
        object
    }
}
