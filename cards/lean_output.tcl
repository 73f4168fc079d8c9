# These lines follow Delphes' stock ATLAS or CMS card. They keep what toptag reads, and the leptons
# and missing pT, which take next to no room.

# These modules feed no branch that is kept. (Delphes' Tcl has no lsearch.)
foreach name {
  ChargedHadronFilter NeutrinoFilter GenJetFinder GenMissingET FatJetFinder TauTagging ScalarHT
} {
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
  add Branch UniqueObjectFinder/electrons Electron Electron
  add Branch UniqueObjectFinder/muons Muon Muon
  add Branch MissingET/momentum MissingET MissingET
}
