//! The workbench in a browser, and reports as single pages.
