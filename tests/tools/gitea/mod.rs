//! `gitea-ctl`.
