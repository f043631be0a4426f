//! Every test that uses the product from outside, in one binary so that it links once.

mod action;
mod cases;
mod commands;
mod corpus;
mod layout;
mod manual;
mod properties;
mod sandbox;
