mod naive;
mod rules;
