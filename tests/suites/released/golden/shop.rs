#![allow(
    dead_code,
    non_camel_case_types,
    non_snake_case,
    unreachable_pub,
    unused_imports,
    clippy::derivable_impls,
    clippy::disallowed_names,
    clippy::enum_variant_names,
    clippy::just_underscores_and_digits,
    clippy::large_enum_variant,
    clippy::len_without_is_empty,
    clippy::module_inception,
    clippy::redundant_closure,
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
        __rt::DeclaredServer {
            name: "shop",
            spec: __rt::SpecBuilder::default()
                .url("${SHOP_URL}".into())
                .timeout("30s".into()),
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
        Builder(
            __rt::Draft::new(
                &self.0,
                __rt::ToolSpec::new("count")
                    .hints(Some(true), None, None, None)
                    .wrapped_result(),
            ),
        )
    }

    /// Places an order.
    ///
    /// Requires `customer`, `ship_to`.
    pub fn create_order(&self) -> create_order::Builder<(__rt::Unset, __rt::Unset)> {
        Builder(__rt::Draft::new(&self.0, __rt::ToolSpec::new("create_order")))
    }

    /// Calls `export`.
    pub fn export(&self) -> export::Builder {
        Builder(
            __rt::Draft::new(&self.0, __rt::ToolSpec::new("export").header_arguments()),
        )
    }

    /// Calls `stats`.
    pub fn stats(&self) -> stats::Builder {
        Builder(__rt::Draft::new(&self.0, __rt::ToolSpec::new("stats")))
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

    fn declared() -> __rt::Server {
        Self::declared()
    }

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

    /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all the required ones.
    pub type Builder<_S = ()> = super::Builder<__Callee, Output, _S>;

    #[doc(hidden)]
    #[allow(missing_debug_implementations)]
    pub enum __Callee {}

    impl __rt::Callee<Output> for __Callee {
        type AllSet = ();

        fn call(draft: __rt::Draft<()>) -> __rt::Call<Output> {
            draft.call()
        }
    }

    impl __rt::Ready<()> for __Callee {}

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

    /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all the required ones.
    pub type Builder<_S = (__rt::Set, __rt::Set)> = super::Builder<__Callee, Output, _S>;

    impl<_S0, _S1> Builder<(_S0, _S1)> {
        /// Who pays.
        ///
        /// Required.
        pub fn customer(
            self,
            value: impl __rt::Arg<String>,
        ) -> Builder<(__rt::Set, _S1)> {
            super::Builder(self.0.set("customer", value))
        }

        /// The value of `shipTo`.
        ///
        /// Required.
        pub fn ship_to(
            self,
            value: impl __rt::Arg<ShipTo>,
        ) -> Builder<(_S0, __rt::Set)> {
            super::Builder(self.0.set("shipTo", value))
        }
    }

    impl<_S> Builder<_S> {
        /// The value of `budget`.
        ///
        /// Minimum: `0`.
        pub fn budget(self, value: impl __rt::Arg<__rt::Number>) -> Self {
            super::Builder(self.0.set("budget", value))
        }

        /// Sets `budget` if given `Some`.
        pub fn maybe_budget(self, value: impl __rt::Arg<Option<__rt::Number>>) -> Self {
            Self(self.0.maybe_set("budget", value))
        }

        /// The value of `note`.
        pub fn note(self, value: impl __rt::Arg<String>) -> Self {
            super::Builder(self.0.set("note", value))
        }

        /// Sets `note` if given `Some`.
        pub fn maybe_note(self, value: impl __rt::Arg<Option<String>>) -> Self {
            Self(self.0.maybe_set("note", value))
        }

        /// Sends `note` as null.
        pub fn null_note(self) -> Self {
            super::Builder(self.0.null("note"))
        }

        /// The value of `speed`.
        pub fn speed(self, value: impl __rt::Arg<Speed>) -> Self {
            super::Builder(self.0.set("speed", value))
        }

        /// Sets `speed` if given `Some`.
        pub fn maybe_speed(self, value: impl __rt::Arg<Option<Speed>>) -> Self {
            Self(self.0.maybe_set("speed", value))
        }

        /// The value of `tags`.
        pub fn tags<_H>(self, value: impl __rt::ListArg<Vec<String>, _H>) -> Self {
            super::Builder(self.0.set_list("tags", value))
        }

        /// Sets `tags` if given `Some`.
        pub fn maybe_tags(self, value: impl __rt::Arg<Option<Vec<String>>>) -> Self {
            Self(self.0.maybe_set("tags", value))
        }
    }

    #[doc(hidden)]
    #[allow(missing_debug_implementations)]
    pub enum __Callee {}

    impl __rt::Callee<Output> for __Callee {
        type AllSet = (__rt::Set, __rt::Set);

        fn call(draft: __rt::Draft<()>) -> __rt::Call<Output> {
            draft.call()
        }
    }

    impl<
        _S0: super::__required::HasCustomer,
        _S1: super::__required::HasShipTo,
    > __rt::Ready<(_S0, _S1)> for __Callee {}

    pub use super::types::{
        ShipTo, Speed, CreateOrderOutput as Output, LinesItem,
        LinesItem as OutputLinesItem, LinesItem as Lines, LinesItem as Line, Status,
        Status as OutputStatus,
    };
}

/// Calls `export`.
pub fn export() -> export::Builder {
    Client::export(&Client::shared())
}

/// The builder and the types of `export`.
pub mod export {
    use super::__rt;

    /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all the required ones.
    pub type Builder<_S = ()> = super::Builder<__Callee, Output, _S>;

    impl<_S> Builder<_S> {
        /// The value of `pretty`.
        pub fn pretty(self, value: impl __rt::Arg<bool>) -> Self {
            super::Builder(self.0.set("pretty", value))
        }

        /// Sets `pretty` if given `Some`.
        pub fn maybe_pretty(self, value: impl __rt::Arg<Option<bool>>) -> Self {
            Self(self.0.maybe_set("pretty", value))
        }

        /// The value of `type`.
        pub fn r#type(self, value: impl __rt::Arg<String>) -> Self {
            super::Builder(self.0.set("type", value))
        }

        /// Sets `type` if given `Some`.
        pub fn maybe_type(self, value: impl __rt::Arg<Option<String>>) -> Self {
            Self(self.0.maybe_set("type", value))
        }
    }

    #[doc(hidden)]
    #[allow(missing_debug_implementations)]
    pub enum __Callee {}

    impl __rt::Callee<Output> for __Callee {
        type AllSet = ();

        fn call(draft: __rt::Draft<()>) -> __rt::Call<Output> {
            draft.call_untyped()
        }
    }

    impl __rt::Ready<()> for __Callee {}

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

    /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all the required ones.
    pub type Builder<_S = ()> = super::Builder<__Callee, Output, _S>;

    #[doc(hidden)]
    #[allow(missing_debug_implementations)]
    pub enum __Callee {}

    impl __rt::Callee<Output> for __Callee {
        type AllSet = ();

        fn call(draft: __rt::Draft<()>) -> __rt::Call<Output> {
            draft.call()
        }
    }

    impl __rt::Ready<()> for __Callee {}

    pub use super::types::StatsOutput as Output;
}

/// The types of all tools. A tool's module has those that it uses, under its own names.
pub mod types {
    use super::__rt;

    /// Part of the arguments of one or more tools.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct ShipTo {
        /// The value of `city`.
        pub city: String,
        /// The value of `floor`.
        pub floor: Option<Option<__rt::Integer>>,
        /// The value of `street`.
        pub street: String,
        /// The order in which the keys were given, and are sent.
        pub key_order: __rt::KeyOrder,
    }

    impl ShipTo {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> ShipToBuilder<__rt::NoneSet> {
            ShipToBuilder(__rt::Fields::new())
        }

        /// The value of `floor`.
        #[must_use]
        pub fn floor(mut self, value: impl __rt::Arg<__rt::Integer>) -> Self {
            self.floor = Some(Some(self.key_order.convert("floor", value)));
            self
        }

        /// Sets `floor` if given `Some`.
        #[must_use]
        pub fn maybe_floor(
            mut self,
            value: impl __rt::Arg<Option<__rt::Integer>>,
        ) -> Self {
            if let Some(value) = self.key_order.convert_some("floor", value) {
                self.floor = Some(Some(value));
            }
            self
        }

        /// Sends `floor` as null.
        #[must_use]
        pub fn null_floor(mut self) -> Self {
            self.key_order.push("floor");
            self.floor = Some(None);
            self
        }
    }

    /// The fields of `ShipTo` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct ShipToBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> ShipToBuilder<_S0> {
        /// The value of `city`.
        ///
        /// Required.
        pub fn city(self, value: impl __rt::Arg<String>) -> ShipToBuilder<_S0::With0> {
            ShipToBuilder(self.0.set("city", value))
        }

        /// The value of `floor`.
        pub fn floor(self, value: impl __rt::Arg<__rt::Integer>) -> Self {
            ShipToBuilder(self.0.set("floor", value))
        }

        /// Sets `floor` if given `Some`.
        pub fn maybe_floor(self, value: impl __rt::Arg<Option<__rt::Integer>>) -> Self {
            Self(self.0.maybe_set("floor", value))
        }

        /// Sends `floor` as null.
        pub fn null_floor(self) -> Self {
            ShipToBuilder(self.0.null("floor"))
        }

        /// The value of `street`.
        ///
        /// Required.
        pub fn street(self, value: impl __rt::Arg<String>) -> ShipToBuilder<_S0::With1> {
            ShipToBuilder(self.0.set("street", value))
        }

        /// The finished value.
        pub fn build(self) -> ShipTo
        where
            _S0::Is0: super::__required::HasFieldCity,
            _S0::Is1: super::__required::HasFieldStreet,
        {
            let mut _fields = self.0;
            ShipTo {
                city: _fields.required("city"),
                floor: _fields.nullable("floor"),
                street: _fields.required("street"),
                key_order: _fields.order(),
            }
        }
    }
    __rt::input_struct!(
        ShipTo key_order[city = "city", street = "street"] [floor = "floor"]
    );
    __rt::argument!(ShipTo);

    /// Part of the arguments of one or more tools.
    #[derive(PartialEq)]
    #[non_exhaustive]
    pub enum Speed {
        /// `next-day`
        NextDay,
        /// `standard`
        Standard,
    }
    __rt::text_enum!(closed Speed[NextDay = "next-day", Standard = "standard"]);
    __rt::argument!(Speed);

    /// The result of one or more tools, or part of it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct CreateOrderOutput {
        /// The value of `id`.
        ///
        /// Format: `uuid`.
        pub id: String,
        /// The value of `lines`.
        pub lines: Vec<LinesItem>,
        /// The value of `note`.
        pub note: Option<String>,
        /// The value of `status`.
        pub status: Status,
    }

    impl CreateOrderOutput {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> CreateOrderOutputBuilder<__rt::NoneSet> {
            CreateOrderOutputBuilder(__rt::Fields::new())
        }
    }

    /// The fields of `CreateOrderOutput` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct CreateOrderOutputBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> CreateOrderOutputBuilder<_S0> {
        /// Sets `id`.
        ///
        /// Required.
        pub fn id(
            self,
            value: impl __rt::Arg<String>,
        ) -> CreateOrderOutputBuilder<_S0::With0> {
            CreateOrderOutputBuilder(self.0.set("id", value))
        }

        /// Sets `lines`.
        ///
        /// Required.
        pub fn lines<_H>(
            self,
            value: impl __rt::ListArg<Vec<LinesItem>, _H>,
        ) -> CreateOrderOutputBuilder<_S0::With1> {
            CreateOrderOutputBuilder(self.0.set_list("lines", value))
        }

        /// Sets `note`.
        pub fn note(self, value: impl __rt::Arg<String>) -> Self {
            CreateOrderOutputBuilder(self.0.set("note", value))
        }

        /// Sets `note` if given `Some`.
        pub fn maybe_note(self, value: impl __rt::Arg<Option<String>>) -> Self {
            Self(self.0.maybe_set("note", value))
        }

        /// Sets `status`.
        ///
        /// Required.
        pub fn status(
            self,
            value: impl __rt::Arg<Status>,
        ) -> CreateOrderOutputBuilder<_S0::With2> {
            CreateOrderOutputBuilder(self.0.set("status", value))
        }

        /// The finished value.
        pub fn build(self) -> CreateOrderOutput
        where
            _S0::Is0: super::__required::HasFieldId,
            _S0::Is1: super::__required::HasFieldLines,
            _S0::Is2: super::__required::HasFieldStatus,
        {
            let mut _fields = self.0;
            CreateOrderOutput {
                id: _fields.required("id"),
                lines: _fields.required("lines"),
                note: _fields.optional("note"),
                status: _fields.required("status"),
            }
        }
    }
    __rt::output_struct!(
        CreateOrderOutput 4[0 : required id = "id", 1 : required lines = "lines", 2 :
        optional note = "note", 3 : required status = "status"] [0, 1, 3]
    );
    __rt::argument!(CreateOrderOutput);

    /// The result of one or more tools, or part of it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct LinesItem {
        /// The value of `quantity`.
        pub quantity: i64,
        /// The value of `sku`.
        pub sku: String,
    }

    impl LinesItem {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> LinesItemBuilder<__rt::NoneSet> {
            LinesItemBuilder(__rt::Fields::new())
        }
    }

    /// The fields of `LinesItem` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct LinesItemBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> LinesItemBuilder<_S0> {
        /// Sets `quantity`.
        ///
        /// Required.
        pub fn quantity(
            self,
            value: impl __rt::Arg<i64>,
        ) -> LinesItemBuilder<_S0::With0> {
            LinesItemBuilder(self.0.set("quantity", value))
        }

        /// Sets `sku`.
        ///
        /// Required.
        pub fn sku(self, value: impl __rt::Arg<String>) -> LinesItemBuilder<_S0::With1> {
            LinesItemBuilder(self.0.set("sku", value))
        }

        /// The finished value.
        pub fn build(self) -> LinesItem
        where
            _S0::Is0: super::__required::HasFieldQuantity,
            _S0::Is1: super::__required::HasFieldSku,
        {
            let mut _fields = self.0;
            LinesItem {
                quantity: _fields.required("quantity"),
                sku: _fields.required("sku"),
            }
        }
    }
    __rt::output_struct!(
        LinesItem 2[0 : required quantity = "quantity", 1 : required sku = "sku"] [0, 1]
    );
    __rt::argument!(LinesItem);

    /// The result of one or more tools, or part of it.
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
    __rt::argument!(Status);

    /// The result of one or more tools, or part of it.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct StatsOutput {
        /// The value of `total`.
        pub total: f64,
    }

    impl StatsOutput {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn builder() -> StatsOutputBuilder<__rt::NoneSet> {
            StatsOutputBuilder(__rt::Fields::new())
        }
    }

    /// The fields of `StatsOutput` that are set so far.
    #[derive(Clone)]
    #[allow(missing_debug_implementations)]
    #[must_use = "a builder does nothing until `.build()`"]
    pub struct StatsOutputBuilder<_S0>(__rt::Fields<(_S0,)>);

    impl<_S0: __rt::Flags> StatsOutputBuilder<_S0> {
        /// Sets `total`.
        ///
        /// Required.
        pub fn total(
            self,
            value: impl __rt::Arg<f64>,
        ) -> StatsOutputBuilder<_S0::With0> {
            StatsOutputBuilder(self.0.set("total", value))
        }

        /// The finished value.
        pub fn build(self) -> StatsOutput
        where
            _S0::Is0: super::__required::HasFieldTotal,
        {
            let mut _fields = self.0;
            StatsOutput {
                total: _fields.required("total"),
            }
        }
    }
    __rt::output_struct!(StatsOutput 1[0 : required total = "total"] [0]);
    __rt::argument!(StatsOutput);
}

/// The arguments of one call, which is sent when this is awaited.
///
/// Each tool's module has an alias of it, `Builder`, which lists that tool's setters.
#[must_use = "nothing is sent until this is awaited"]
pub struct Builder<T, O, S>(__rt::Draft<(T, O, S)>);
__rt::builder!(Builder, __rt);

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

    #[diagnostic::on_unimplemented(
        message = "the required field `city` is not set",
        label = "add `.city(…)` before this"
    )]
    pub trait HasFieldCity {}

    #[diagnostic::do_not_recommend]
    impl HasFieldCity for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `id` is not set",
        label = "add `.id(…)` before this"
    )]
    pub trait HasFieldId {}

    #[diagnostic::do_not_recommend]
    impl HasFieldId for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `lines` is not set",
        label = "add `.lines(…)` before this"
    )]
    pub trait HasFieldLines {}

    #[diagnostic::do_not_recommend]
    impl HasFieldLines for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `quantity` is not set",
        label = "add `.quantity(…)` before this"
    )]
    pub trait HasFieldQuantity {}

    #[diagnostic::do_not_recommend]
    impl HasFieldQuantity for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `sku` is not set",
        label = "add `.sku(…)` before this"
    )]
    pub trait HasFieldSku {}

    #[diagnostic::do_not_recommend]
    impl HasFieldSku for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `status` is not set",
        label = "add `.status(…)` before this"
    )]
    pub trait HasFieldStatus {}

    #[diagnostic::do_not_recommend]
    impl HasFieldStatus for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `street` is not set",
        label = "add `.street(…)` before this"
    )]
    pub trait HasFieldStreet {}

    #[diagnostic::do_not_recommend]
    impl HasFieldStreet for __rt::Set {}

    #[diagnostic::on_unimplemented(
        message = "the required field `total` is not set",
        label = "add `.total(…)` before this"
    )]
    pub trait HasFieldTotal {}

    #[diagnostic::do_not_recommend]
    impl HasFieldTotal for __rt::Set {}
}
