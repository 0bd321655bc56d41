//! `workflow-ctl`.
