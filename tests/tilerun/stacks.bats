# Periods, stacks of stacks, and stacks of several levels.
load ../lib/common

teardown() {
    [[ ! -d archive/catalog ]] || tilecatalog stop
}

@test "a period starts on any day, spans years, and is named by its first day and length" {
    py periods_are_named
}

@test "a wrong period, step or start is refused, with what is expected" {
    py wrong_periods
}

@test "a composite is an input of an index, of calc and of another stack" {
    py stacks_are_inputs
}

@test "a stack takes in finer scenes, and is made once, at the coarsest level" {
    py levels_meet
}

@test "lists of satellites choose the members" {
    py satellites_are_chosen
}

@test "a late scene makes just its results stale, all the way down" {
    py late_scene
}

@test "an order makes the bytes that a pipe does, for a chain of stacks over two levels" {
    py orders_equal_pipes
}

@test "withdrawing a scene removes what came from it through a chain of stacks" {
    py withdrawal_follows_chains
}

@test "a withdrawal follows margins and baselines through stacks that --lean did not keep" {
    py withdrawal_follows_lost_stacks
}
