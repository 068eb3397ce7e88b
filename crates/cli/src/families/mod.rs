//! The families that come with gate. Each is a folder here, and one line in the list below.

use crate::Plugin;

/// Declares each family's module, and lists its plug-in in `all`. rustfmt does not follow these
/// modules by itself: `cargo xtask fmt` names them to it.
macro_rules! families {
    ($($(#[$condition:meta])? $module:ident::$plugin:ident,)*) => {
        $($(#[$condition])? mod $module;)*

        /// In the order of `--help` and of `gate doctor`.
        pub(crate) fn all() -> Vec<Box<dyn Plugin>> {
            vec![$($(#[$condition])? Box::new($module::$plugin),)*]
        }
    };
}

families! {
    #[cfg(feature = "workflows")] workflows::Workflows,
    #[cfg(feature = "plans")] plans::Plans,
    #[cfg(feature = "documents")] documents::Documents,
    #[cfg(feature = "agents")] agents::Agents,
    #[cfg(feature = "books")] books::Books,
    #[cfg(feature = "quality")] quality::Quality,
    #[cfg(feature = "operations")] operations::Operations,
    #[cfg(feature = "pack")] pack::Pack,
    #[cfg(feature = "server")] server::Server,
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_family_can_describe_a_gates_input_with_no_new_dependency() {
        #[derive(schemars::JsonSchema)]
        struct Input {}

        let schema = schemars::schema_for!(Input);
        assert_eq!(schema.as_value()["type"], "object");
    }
}
