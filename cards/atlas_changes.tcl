# toptag's default detector is Delphes' stock ATLAS card followed by these lines.

# The paper b-tags R = 0.4 jets, where that card has 0.6.
module FastJetFinder FastJetFinder { set ParameterR 0.4 }

# These modules feed no branch that is kept. (Delphes' Tcl has no lsearch.)
foreach name {ChargedHadronFilter MissingET NeutrinoFilter GenJetFinder GenMissingET TauTagging ScalarHT} {
  set Unused($name) 1
}
set StockPath $ExecutionPath
set ExecutionPath {}
foreach name $StockPath {
  if {[catch {set Unused($name)}]} { add ExecutionPath $name }
}

module TreeWriter TreeWriter {
  set Branch {}
  add Branch Calorimeter/towers Tower Tower
  add Branch HCal/eflowTracks EFlowTrack Track
  add Branch ECal/eflowPhotons EFlowPhoton Tower
  add Branch HCal/eflowNeutralHadrons EFlowNeutralHadron Tower
  add Branch UniqueObjectFinder/jets Jet Jet
}
