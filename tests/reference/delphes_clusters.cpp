// Runs Delphes' own FastJetFinder on three particles, two of them close together.
// It is compiled, because ROOT's interpreter cannot parse conda-forge's Delphes modules.
#include <ExRootAnalysis/ExRootConfReader.h>
#include <TObjArray.h>
#include <classes/DelphesClasses.h>
#include <classes/DelphesFactory.h>
#include <modules/Delphes.h>

#include <fstream>
#include <iostream>

extern "C" int delphes_clusters() {
  std::ofstream("cluster.tcl") << R"(
    set ExecutionPath {Finder}
    module FastJetFinder Finder {
      set InputArray Delphes/stableParticles
      set JetAlgorithm 6
      set ParameterR 0.8
    }
  )";
  auto* card = new ExRootConfReader;
  card->ReadFile("cluster.tcl");
  auto* delphes = new Delphes("Delphes");
  delphes->SetConfReader(card);
  TObjArray* particles = delphes->ExportArray("stableParticles");
  delphes->InitTask();
  for (const double phi : {0.0, 0.3, 3.0}) {
    Candidate* particle = delphes->GetFactory()->NewCandidate();
    particle->Momentum.SetPtEtaPhiM(100, 0.1, phi, 0);
    particles->Add(particle);
  }
  delphes->ProcessTask();
  std::cout << "Delphes clustered " << delphes->ImportArray("Finder/jets")->GetEntries()
            << " jets\n";
  return 0;
}
