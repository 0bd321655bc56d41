//! Reading what people say and type, without a language model.

pub mod names;
