//! The way from an `anyhow` error, which the binary's own plumbing returns, to a command's error.

use kit::{Error, Kind};

/// Joins the contexts into one message. If a command's error lies underneath, its exit code and hint are kept.
pub fn flatten(error: anyhow::Error) -> Error {
    let message = format!("{error:#}");
    match error.downcast::<Error>() {
        Ok(inner) => Error { message, ..inner },
        Err(_) => Kind::Failed.error(message),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn context_is_added_and_the_exit_code_stays() {
        let inner = Kind::NotFound.error("no such lamp").hint("ha-ctl list");
        assert_eq!(flatten(anyhow::Error::new(inner.clone()).context("step 2")), inner.about("step 2"));
        let other = anyhow::Error::new(std::io::Error::other("disk full")).context("cannot save");
        assert_eq!(flatten(other), Kind::Failed.error("cannot save: disk full"));
    }
}
