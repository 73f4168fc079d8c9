# toptag's default detector is Delphes' stock ATLAS card, then these lines, then lean_output.tcl.

# The paper b-tags R = 0.4 jets, where that card has 0.6.
module FastJetFinder FastJetFinder { set ParameterR 0.4 }
