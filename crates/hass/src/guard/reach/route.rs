//! The way from a call to something that it reaches.

use std::rc::Rc;

/// How many links are kept at each end of a chain. The middle of a longer one is only counted.
const KEPT_LINKS: usize = 6;

/// How the search came to a node.
#[derive(Debug, Clone)]
pub(in crate::guard) struct Route {
    /// The place, among those that were searched from, of the call that it starts at.
    pub origin: usize,
    /// Whether the call names it, or a group that holds it.
    pub is_addressed: bool,
    /// Whether the owner vouches for it or for something on the way.
    pub is_trusted: bool,
    /// Whether it leads through an entity that is computed from other states, and so may not be taken at all.
    pub is_uncertain: bool,
    links: Vec<Rc<str>>,
    left_out: usize,
}

impl Route {
    pub fn start(origin: usize) -> Self {
        Self { origin, is_addressed: true, is_trusted: false, is_uncertain: false, links: Vec::new(), left_out: 0 }
    }

    /// The route with one more link.
    pub fn then(&self, link: &str) -> Self {
        let mut route = self.clone();
        route.links.push(link.into());
        if route.links.len() > 2 * KEPT_LINKS {
            route.links.remove(KEPT_LINKS);
            route.left_out += 1;
        }
        route
    }

    /// The route to something that the call does not name itself.
    pub fn indirect(&self) -> Self {
        Self { is_addressed: false, ..self.clone() }
    }

    /// The route onward from an entity that is computed from other states.
    pub fn uncertain(self) -> Self {
        Self { is_uncertain: true, ..self }
    }

    pub fn length(&self) -> usize {
        self.links.len() + self.left_out
    }

    /// The links, from what is addressed to the thing itself.
    pub fn chain(&self) -> Vec<String> {
        let mut chain: Vec<String> = self.links.iter().map(ToString::to_string).collect();
        if self.left_out > 0 {
            chain.insert(KEPT_LINKS, format!("({} more)", self.left_out));
        }
        chain
    }

    /// The last link.
    pub fn end(&self) -> &str {
        self.links.last().map_or("", |link| link)
    }

    /// What can make the guard judge a node differently. A node is visited once for each.
    pub(super) fn key(&self) -> RouteKey {
        (self.is_addressed.then_some(self.origin), self.is_trusted, self.is_uncertain)
    }
}

pub(super) type RouteKey = (Option<usize>, bool, bool);
