//! An element whose neighbours cost a step each to visit. One selector, such as
//! `:is(:is(a b) c) ~ d`, can otherwise take longer than any limit on their number allows.

use html5ever::Namespace;
use scraper::{
    ElementRef,
    selector::{CssLocalName, CssString, NonTSPseudoClass, PseudoElement, Simple},
};
use selectors::{
    Element, OpaqueElement,
    attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint},
    bloom::BloomFilter,
    matching::{ElementSelectorFlags, MatchingContext},
};

use crate::budget::Budget;

#[derive(Debug, Clone, Copy)]
pub(super) struct Metered<'a> {
    pub element: ElementRef<'a>,
    pub budget: &'a Budget,
}

impl<'a> Metered<'a> {
    /// The first element among these nodes.
    fn first(&self, nodes: impl Iterator<Item = Option<ElementRef<'a>>>) -> Option<Self> {
        let mut affordable = nodes.take_while(|_| self.budget.spend(1));
        let element = affordable.find_map(|node| node)?;
        Some(Self { element, ..*self })
    }
}

impl Element for Metered<'_> {
    type Impl = Simple;

    fn parent_element(&self) -> Option<Self> {
        self.first(self.element.parent().into_iter().map(ElementRef::wrap))
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.first(self.element.prev_siblings().map(ElementRef::wrap))
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.first(self.element.next_siblings().map(ElementRef::wrap))
    }

    fn first_element_child(&self) -> Option<Self> {
        self.first(self.element.children().map(ElementRef::wrap))
    }

    fn attr_matches(
        &self,
        namespace: &NamespaceConstraint<&Namespace>,
        name: &CssLocalName,
        operation: &AttrSelectorOperation<&CssString>,
    ) -> bool {
        let attributes = &self.element.value().attrs;
        let own = attributes.iter().find(|(key, _)| key.local == name.0);
        let length = own.map_or(0, |(_, value)| value.len());
        self.budget.spend(1 + (attributes.len() + length) / 8)
            && self.element.attr_matches(namespace, name, operation)
    }

    fn has_class(&self, name: &CssLocalName, case: CaseSensitivity) -> bool {
        let mut classes = self.element.value().classes();
        classes.any(|class| self.budget.spend(1) && case.eq(class.as_bytes(), name.0.as_bytes()))
    }

    fn has_id(&self, id: &CssLocalName, case: CaseSensitivity) -> bool {
        self.element.has_id(id, case)
    }

    fn has_local_name(&self, name: &CssLocalName) -> bool {
        self.budget.spend(1) && self.element.has_local_name(name)
    }

    fn has_namespace(&self, namespace: &Namespace) -> bool {
        self.element.has_namespace(namespace)
    }

    fn opaque(&self) -> OpaqueElement {
        self.element.opaque()
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.element.is_same_type(&other.element)
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.element.is_html_element_in_html_document()
    }

    fn is_empty(&self) -> bool {
        let mut children = self.element.children();
        children.all(|child| self.budget.spend(1) && child.value().is_comment())
    }

    fn is_root(&self) -> bool {
        self.element.is_root()
    }

    // No selector that is parsed here asks about the rest.

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_non_ts_pseudo_class(
        &self,
        _: &NonTSPseudoClass,
        _: &mut MatchingContext<Simple>,
    ) -> bool {
        false
    }

    fn match_pseudo_element(&self, _: &PseudoElement, _: &mut MatchingContext<Simple>) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_link(&self) -> bool {
        false
    }

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &CssLocalName) -> bool {
        false
    }

    fn imported_part(&self, _: &CssLocalName) -> Option<CssLocalName> {
        None
    }

    fn is_part(&self, _: &CssLocalName) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
