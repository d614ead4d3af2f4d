# The fault suite's long form: make chaos FAULTS=400 SEED=7 SETUP=sentinel
FAULTS ?= 200
SEED ?= $(shell date +%s)

.PHONY: chaos
chaos:
	@.ci/need redis-server
	go test ./cmd/orderd-chaos -v -count=1 -timeout=0 -run 'TestFaults/$(SETUP)' -faults=$(FAULTS) -seed=$(SEED) $(ARGS)
