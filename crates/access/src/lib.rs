//! Who asks ([`Caller`]), what a person has agreed to ([`Grant`]), and who may read a piece of data ([`Sensitivity`]).
//!
//! These are plain values. They know no tool and no Home Assistant type.

mod caller;
mod grant;
mod requester;
mod sensitivity;

pub use caller::{Caller, TurnKind};
pub use grant::{Approval, Approved, Consent, Grant};
pub use requester::Requester;
pub use sensitivity::Sensitivity;
