#![allow(
    dead_code,
    non_camel_case_types,
    non_snake_case,
    unreachable_pub,
    unused_imports,
    clippy::disallowed_names,
    clippy::enum_variant_names,
    clippy::just_underscores_and_digits,
    clippy::large_enum_variant,
    clippy::len_without_is_empty,
    clippy::module_inception,
    clippy::new_ret_no_self,
    clippy::self_named_constructors,
    clippy::should_implement_trait,
    clippy::type_complexity,
    clippy::upper_case_acronyms,
    clippy::wrong_self_convention
)]
//! The tools of the MCP server `shop`.
//!
//! Generated from the manifest of `shop 1.0`.

use ::mcp_bindgen::__private as __rt;

/// The server's tools as methods, on one connection. Clones share it.
#[derive(Clone, Debug)]
pub struct Client(__rt::Connection);

impl Client {
    /// A client for a `Server` or a `Connection`. It connects on first use.
    pub fn new(target: impl Into<__rt::Connection>) -> Self {
        Self(target.into())
    }

    /// The server as it was declared, to adjust before giving it to [`Client::new`].
    pub fn declared() -> __rt::Server {
        __rt::Declared {
            name: "shop",
            url: Some("${SHOP_URL}"),
            timeout: Some(::std::time::Duration::new(30u64, 0u32)),
            expected: Some((
                <Self as __rt::Bindings>::MANIFEST,
                <Self as __rt::Bindings>::TOOLS,
            )),
            ..Default::default()
        }
            .server()
    }

    /// The connection underneath, for untyped calls, its state and its metrics.
    pub fn connection(&self) -> __rt::Connection {
        self.0.clone()
    }

    /// Calls `count`.
    ///
    /// The server says: read-only.
    pub fn count(&self) -> count::Builder {
        count::Builder {
            request: __rt::Request::new(
                &self.0,
                __rt::ToolSpec::new("count").read_only().wrapped_result(),
            ),
        }
    }

    /// Places an order.
    ///
    /// Requires `customer`, `ship_to`.
    pub fn create_order(&self) -> create_order::Builder<(__rt::Unset, __rt::Unset)> {
        create_order::Builder {
            request: __rt::Request::new(&self.0, __rt::ToolSpec::new("create_order")),
        }
    }

    /// Calls `export`.
    pub fn export(&self) -> export::Builder {
        export::Builder {
            request: __rt::Request::new(
                &self.0,
                __rt::ToolSpec::new("export").header_arguments(),
            ),
        }
    }

    /// Calls `stats`.
    pub fn stats(&self) -> stats::Builder {
        stats::Builder {
            request: __rt::Request::new(&self.0, __rt::ToolSpec::new("stats")),
        }
    }
}

static SHARED: __rt::Shared = __rt::Shared::new();

impl Client {
    /// The client that this module's free functions use.
    pub fn shared() -> Self {
        Self(SHARED.get(Self::declared))
    }

    /// Points the free functions at a `Server`, a `Connection` or another `Client`.
    ///
    /// Fails once the shared client has been used or set.
    pub fn set_shared(target: impl Into<__rt::Connection>) -> Result<(), __rt::Error> {
        SHARED.set(target.into())
    }
}

impl __rt::Bindings for Client {
    const NAME: &'static ::std::primitive::str = "shop";
    const MANIFEST: &'static [::std::primitive::u8] = ::std::include_bytes!(
        "../mcp/shop.json"
    );
    const TOOLS: &'static [&'static ::std::primitive::str] = &[
        "count",
        "create_order",
        "export",
        "stats",
    ];

    fn from_connection(connection: __rt::Connection) -> Self {
        Self(connection)
    }

    fn connection(&self) -> __rt::Connection {
        self.0.clone()
    }
}

impl From<Client> for __rt::Connection {
    fn from(client: Client) -> Self {
        client.0
    }
}

impl From<&Client> for __rt::Connection {
    fn from(client: &Client) -> Self {
        client.0.clone()
    }
}

/// Calls `count`.
///
/// The server says: read-only.
pub fn count() -> count::Builder {
    Client::count(&Client::shared())
}

/// The builder and the types of `count`.
pub mod count {
    use super::__rt;

    /// The arguments of one call. Plain `Builder` has all the required ones.
    #[must_use = "nothing is sent until `.call()` is awaited"]
    pub struct Builder<_S = ()> {
        pub(super) request: __rt::Request<_S>,
    }

    impl Builder<()> {
        /// The call, which is sent when it is awaited.
        pub fn call(self) -> __rt::Call<Output> {
            self.request.call()
        }
    }

    impl<_S> Builder<_S> {
        /// Adds one raw argument.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Serialize,
        ) -> Self {
            Builder {
                request: self.request.with_extra(key, value),
            }
        }

        /// Merges a JSON object of raw arguments, which counts as setting all required ones.
        pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
            Builder {
                request: self.request.with_json(arguments),
            }
        }
    }

    /// The tool's result.
    pub type Output = i64;
}

/// Places an order.
///
/// Requires `customer`, `ship_to`.
pub fn create_order() -> create_order::Builder<(__rt::Unset, __rt::Unset)> {
    Client::create_order(&Client::shared())
}

/// The builder and the types of `create_order`.
pub mod create_order {
    use super::__rt;

    /// The arguments of one call. Plain `Builder` has all the required ones.
    #[must_use = "nothing is sent until `.call()` is awaited"]
    pub struct Builder<_S = (__rt::Set, __rt::Set)> {
        pub(super) request: __rt::Request<_S>,
    }

    impl<_S0, _S1> Builder<(_S0, _S1)> {
        /// Who pays.
        ///
        /// Required.
        pub fn customer(
            self,
            value: impl __rt::Arg<String>,
        ) -> Builder<(__rt::Set, _S1)> {
            Builder {
                request: self.request.set("customer", value),
            }
        }

        /// The value of `shipTo`.
        ///
        /// Required.
        pub fn ship_to(self, value: ShipTo) -> Builder<(_S0, __rt::Set)> {
            Builder {
                request: self.request.put("shipTo", value),
            }
        }

        /// The call, which is sent when it is awaited.
        pub fn call(self) -> __rt::Call<Output>
        where
            _S0: super::__required::HasCustomer,
            _S1: super::__required::HasShipTo,
        {
            self.request.call()
        }
    }

    impl<_S> Builder<_S> {
        /// The value of `budget`.
        ///
        /// Minimum: `0`.
        pub fn budget(self, value: impl __rt::Arg<__rt::Number>) -> Self {
            Builder {
                request: self.request.set("budget", value),
            }
        }

        /// Sets `budget` if given `Some`.
        pub fn maybe_budget(self, value: impl __rt::Arg<Option<__rt::Number>>) -> Self {
            Builder {
                request: self.request.maybe_set("budget", value),
            }
        }

        /// The value of `note`.
        pub fn note(self, value: impl __rt::Arg<String>) -> Self {
            Builder {
                request: self.request.set("note", value),
            }
        }

        /// Sets `note` if given `Some`.
        pub fn maybe_note(self, value: impl __rt::Arg<Option<String>>) -> Self {
            Builder {
                request: self.request.maybe_set("note", value),
            }
        }

        /// Sends `note` as null.
        pub fn null_note(self) -> Self {
            Builder {
                request: self.request.put("note", ()),
            }
        }

        /// The value of `speed`.
        pub fn speed(self, value: Speed) -> Self {
            Builder {
                request: self.request.put("speed", value),
            }
        }

        /// Sets `speed` if given `Some`.
        pub fn maybe_speed(self, value: Option<Speed>) -> Self {
            Builder {
                request: self.request.maybe_put("speed", value),
            }
        }

        /// The value of `tags`.
        pub fn tags(self, value: impl __rt::Arg<Vec<String>>) -> Self {
            Builder {
                request: self.request.set("tags", value),
            }
        }

        /// Sets `tags` if given `Some`.
        pub fn maybe_tags(self, value: impl __rt::Arg<Option<Vec<String>>>) -> Self {
            Builder {
                request: self.request.maybe_set("tags", value),
            }
        }

        /// Adds one raw argument.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Serialize,
        ) -> Self {
            Builder {
                request: self.request.with_extra(key, value),
            }
        }

        /// Merges a JSON object of raw arguments, which counts as setting all required ones.
        pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
            Builder {
                request: self.request.with_json(arguments),
            }
        }
    }

    /// Part of the tool's arguments.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct ShipTo {
        /// The value of `city`.
        pub city: String,
        /// The value of `floor`.
        pub floor: Option<Option<__rt::Integer>>,
        /// The value of `street`.
        pub street: String,
    }

    impl ShipTo {
        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(
            city: impl __rt::Arg<String>,
            street: impl __rt::Arg<String>,
        ) -> Self {
            Self {
                city: __rt::Arg::into_arg(city),
                floor: None,
                street: __rt::Arg::into_arg(street),
            }
        }
    }

    impl ShipTo {
        /// The value of `floor`.
        #[must_use]
        pub fn floor(mut self, value: impl __rt::Arg<__rt::Integer>) -> Self {
            self.floor = Some(Some(__rt::Arg::into_arg(value)));
            self
        }

        /// Sets `floor` if given `Some`.
        #[must_use]
        pub fn maybe_floor(
            mut self,
            value: impl __rt::Arg<Option<__rt::Integer>>,
        ) -> Self {
            if let Some(value) = __rt::Arg::into_arg(value) {
                self.floor = Some(Some(value));
            }
            self
        }

        /// Sends `floor` as null.
        #[must_use]
        pub fn null_floor(mut self) -> Self {
            self.floor = Some(None);
            self
        }
    }
    __rt::input_struct!(ShipTo[city = "city", street = "street"] [floor = "floor"]);

    /// Part of the tool's arguments.
    #[derive(PartialEq)]
    #[non_exhaustive]
    pub enum Speed {
        /// `next-day`
        NextDay,
        /// `standard`
        Standard,
    }
    __rt::text_enum!(closed Speed[NextDay = "next-day", Standard = "standard"]);

    /// The tool's result.
    #[derive(Clone, Debug, PartialEq)]
    #[derive(__rt::serde::Serialize, __rt::serde::Deserialize)]
    #[serde(crate = "__rt::serde")]
    #[non_exhaustive]
    pub struct Output {
        /// The value of `id`.
        ///
        /// Format: `uuid`.
        pub id: String,
        /// The value of `lines`.
        pub lines: Vec<LinesItem>,
        /// The value of `note`.
        #[serde(skip_serializing_if = "__rt::is_none")]
        pub note: Option<String>,
        /// The value of `status`.
        pub status: Status,
    }

    impl Output {
        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(
            id: impl Into<String>,
            lines: Vec<LinesItem>,
            status: Status,
        ) -> Self {
            Self {
                id: id.into(),
                lines,
                note: None,
                status,
            }
        }
    }

    /// Part of the tool's result.
    #[derive(Clone, Debug, PartialEq)]
    #[derive(__rt::serde::Serialize, __rt::serde::Deserialize)]
    #[serde(crate = "__rt::serde")]
    #[non_exhaustive]
    pub struct LinesItem {
        /// The value of `quantity`.
        pub quantity: i64,
        /// The value of `sku`.
        pub sku: String,
    }

    impl LinesItem {
        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(quantity: i64, sku: impl Into<String>) -> Self {
            Self { quantity, sku: sku.into() }
        }
    }

    pub use self::LinesItem as OutputLinesItem;
    pub use self::LinesItem as Lines;
    pub use self::LinesItem as Line;

    /// Part of the tool's result.
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum Status {
        /// `open`
        Open,
        /// `shipped`
        Shipped,
        /// A value that the manifest does not list.
        UnknownValue(String),
    }
    __rt::text_enum!(lenient Status[Open = "open", Shipped = "shipped"]);

    pub use self::Status as OutputStatus;
}

/// Calls `export`.
pub fn export() -> export::Builder {
    Client::export(&Client::shared())
}

/// The builder and the types of `export`.
pub mod export {
    use super::__rt;

    /// The arguments of one call. Plain `Builder` has all the required ones.
    #[must_use = "nothing is sent until `.call()` is awaited"]
    pub struct Builder<_S = ()> {
        pub(super) request: __rt::Request<_S>,
    }

    impl Builder<()> {
        /// The call, which is sent when it is awaited.
        pub fn call(self) -> __rt::Call<Output> {
            self.request.call_untyped()
        }
    }

    impl<_S> Builder<_S> {
        /// The value of `pretty`.
        pub fn pretty(self, value: bool) -> Self {
            Builder {
                request: self.request.put("pretty", value),
            }
        }

        /// Sets `pretty` if given `Some`.
        pub fn maybe_pretty(self, value: Option<bool>) -> Self {
            Builder {
                request: self.request.maybe_put("pretty", value),
            }
        }

        /// The value of `type`.
        pub fn r#type(self, value: impl __rt::Arg<String>) -> Self {
            Builder {
                request: self.request.set("type", value),
            }
        }

        /// Sets `type` if given `Some`.
        pub fn maybe_type(self, value: impl __rt::Arg<Option<String>>) -> Self {
            Builder {
                request: self.request.maybe_set("type", value),
            }
        }

        /// Adds one raw argument.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Serialize,
        ) -> Self {
            Builder {
                request: self.request.with_extra(key, value),
            }
        }

        /// Merges a JSON object of raw arguments, which counts as setting all required ones.
        pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
            Builder {
                request: self.request.with_json(arguments),
            }
        }
    }

    /// The reply as it comes, since the tool has no output schema.
    pub type Output = __rt::Reply;
}

/// Calls `stats`.
pub fn stats() -> stats::Builder {
    Client::stats(&Client::shared())
}

/// The builder and the types of `stats`.
pub mod stats {
    use super::__rt;

    /// The arguments of one call. Plain `Builder` has all the required ones.
    #[must_use = "nothing is sent until `.call()` is awaited"]
    pub struct Builder<_S = ()> {
        pub(super) request: __rt::Request<_S>,
    }

    impl Builder<()> {
        /// The call, which is sent when it is awaited.
        pub fn call(self) -> __rt::Call<Output> {
            self.request.call()
        }
    }

    impl<_S> Builder<_S> {
        /// Adds one raw argument.
        pub fn with_extra(
            self,
            key: impl __rt::Arg<String>,
            value: impl __rt::Serialize,
        ) -> Self {
            Builder {
                request: self.request.with_extra(key, value),
            }
        }

        /// Merges a JSON object of raw arguments, which counts as setting all required ones.
        pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
            Builder {
                request: self.request.with_json(arguments),
            }
        }
    }

    /// The tool's result.
    #[derive(Clone, Debug, PartialEq)]
    #[derive(__rt::serde::Serialize, __rt::serde::Deserialize)]
    #[serde(crate = "__rt::serde")]
    #[non_exhaustive]
    pub struct Output {
        /// The value of `total`.
        pub total: f64,
    }

    impl Output {
        /// Takes the required fields, in alphabetical order, and leaves the others unset.
        pub fn new(total: f64) -> Self {
            Self { total }
        }
    }
}
__rt::builders!(count, create_order, export, stats);

mod __required {
    use super::__rt;

    #[diagnostic::on_unimplemented(
        message = "the required argument `customer` is not set",
        label = "add `.customer(…)` before this"
    )]
    pub trait HasCustomer {}

    #[diagnostic::do_not_recommend]
    impl HasCustomer for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required argument `shipTo` is not set",
        label = "add `.ship_to(…)` before this"
    )]
    pub trait HasShipTo {}

    #[diagnostic::do_not_recommend]
    impl HasShipTo for __rt::Set {}
}
