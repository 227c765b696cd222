use crate::listed::listed;

listed! {
    /// A family of resources whose URIs follow one template, whole, as its server described it.
    ResourceTemplate, "resources/templates/list", "uriTemplate"
}

impl ResourceTemplate {
    /// The server's name for it, which need not be unique. Without one, it is the template.
    pub fn name(&self) -> &str {
        let name = self.text("name").filter(|name| !name.is_empty());
        name.unwrap_or_else(|| self.uri_template())
    }

    /// The RFC 6570 template, such as `shop://invoices/{id}`.
    pub fn uri_template(&self) -> &str {
        self.text("uriTemplate").unwrap_or_default()
    }

    /// The name to show to people.
    pub fn title(&self) -> Option<&str> {
        self.text("title")
    }

    /// The media type that all of the resources have, if they share one.
    pub fn mime_type(&self) -> Option<&str> {
        self.text("mimeType")
    }
}
