//! Reading what people say and type, without a language model.
//!
//! [`names`] and [`times`] hold the algorithms. The words that they know are tables in [`vocabulary`].

pub mod markdown;
pub mod names;
pub mod numbers;
pub mod times;
pub mod vocabulary;
