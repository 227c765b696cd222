//! The keys that take one of a few words.

/// A value that is written as a word.
pub(super) trait Choice: Copy + 'static {
    const WORDS: &[(&str, Self)];
}

macro_rules! choices {
    ($($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl Choice for $name {
            const WORDS: &[(&str, Self)] = &[$(($word, Self::$variant)),*];
        }
    )*};
}

choices! {
    /// A generation of the protocol.
    #[non_exhaustive]
    Era {
        /// Revisions up to 2025-11-25, which open with `initialize`.
        Legacy = "legacy",
        /// Revision 2026-07-28, which has no handshake and no sessions.
        Modern = "modern",
    }

    /// Something that a server may ask of its client.
    #[non_exhaustive]
    Capability {
        /// Input from the user.
        Elicitation = "elicitation",
        /// A completion from the client's model.
        Sampling = "sampling",
        /// The folders that the server may work in.
        Roots = "roots",
        /// Showing MCP Apps.
        Apps = "apps",
    }

    /// What to do when the live server no longer matches the manifest.
    #[non_exhaustive]
    Verify {
        /// Log each breaking change, and make calls all the same.
        Warn = "warn",
        /// Log them, and fail calls to the tools that broke with a `Drift` error.
        Deny = "deny",
    }

    /// What is spoken at a `url`.
    Transport {
        /// Streamable HTTP.
        Http = "http",
        /// The older HTTP+SSE.
        Sse = "sse",
    }

    /// A way to log in.
    Auth {
        /// OAuth 2.1.
        OAuth = "oauth",
    }

    /// An OAuth grant.
    Grant {
        /// A person approves the login in a browser.
        AuthorizationCode = "authorization_code",
        /// A service logs in as itself.
        ClientCredentials = "client_credentials",
        /// A workload shows its platform's JWT.
        JwtBearer = "jwt_bearer",
        /// A user's ID token is exchanged at their organization.
        TokenExchange = "token_exchange",
    }
}
