# These lines follow lean_output.tcl, and add pile-up to Delphes' stock ATLAS or CMS detector.
# toptag then sets the PileUpMerger's MeanPileUp and PileUpFile.

set After(HCal) TrackPileUpSubtractor
set After(EFlowMerger) {JetRho IsolationRho}
set After(FastJetFinder) JetPileUpSubtractor
set LeanPath $ExecutionPath
set ExecutionPath PileUpMerger
foreach name $LeanPath {
  add ExecutionPath $name
  if {![catch {set After($name)} added]} {
    foreach name $added { add ExecutionPath $name }
  }
}

# The collisions are spread as in Delphes' own pile-up cards, by 53 mm and 160 ps.
module PileUpMerger PileUpMerger {
  set InputArray Delphes/stableParticles
  set ZVertexSpread 0.25
  set TVertexSpread 800e-12
  set VertexDistributionFormula {exp(-0.5 * ((z / 0.053)^2 + (t / 160e-12)^2))}
}
module ParticlePropagator ParticlePropagator { set InputArray PileUpMerger/stableParticles }

# This sets IsRecoPU on pile-up tracks that start over 0.1 mm from the hard collision. They stay in
# HCal/eflowTracks, which is written, and are left out of the eflow that later modules read.
module TrackPileUpSubtractor TrackPileUpSubtractor {
  add InputArray HCal/eflowTracks eflowTracks
  set ZVertexResolution 0.0001
}
module Merger EFlowMerger {
  set InputArray {TrackPileUpSubtractor/eflowTracks ECal/eflowPhotons HCal/eflowNeutralHadrons}
}

# Rho is the median pT per unit area, measured on the objects that it is to correct.
set RhoGrid {
  -5.0 -4.0 1.0 1.0   -4.0 -2.5 0.75 1.0   -2.5 2.5 0.8 0.8   2.5 4.0 0.75 1.0   4.0 5.0 1.0 1.0
}
module FastJetGridMedianEstimator JetRho {
  set InputArray $::FastJetFinder::InputArray
  set GridRange $::RhoGrid
}
module FastJetGridMedianEstimator IsolationRho {
  set InputArray EFlowMerger/eflow
  set GridRange $::RhoGrid
}
foreach name {PhotonIsolation ElectronIsolation MuonIsolation} {
  module Isolation $name { set RhoInputArray IsolationRho/rho }
}

# Voronoi areas need none of the ghost particles that make the stock pile-up cards slow.
module FastJetFinder FastJetFinder { set AreaAlgorithm 4 }
module JetPileUpSubtractor JetPileUpSubtractor {
  set JetInputArray FastJetFinder/jets
  set RhoInputArray JetRho/rho
  set JetPTMin $::FastJetFinder::JetPTMin
}
module EnergyScale JetEnergyScale { set InputArray JetPileUpSubtractor/jets }
