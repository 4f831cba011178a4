// Stages: frag
// Passes the value of a fragment that passed its tests to any number of OUTPUTS.
#include "accesses/relay.glsl"

layout(early_fragment_tests) in;
