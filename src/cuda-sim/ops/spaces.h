// Loads and stores in any address space, with their checks. Operations that touch memory are built from
// these.
#pragma once

#include "cuda-sim/ops/transfer.h"

WARPSIM_BEGIN_TARGET

// Starts the instruction's Access at the address in two registers, plus the step's offset.
void begin_access(Executor& executor, const Step& step, Access::Kind kind, LaneMask lanes);
// Moves it on to other addresses, for an instruction that touches several.
void set_addresses(Executor& executor, const Lanes& low, const Lanes& high, s32 offset);

// These use the addresses and mode in `executor.access`. False means that nothing was done, and that the
// instruction will run again after the commit.
bool load(Executor& executor, const Step& step, LaneMask lanes, const Destinations& to);
bool store(Executor& executor, const Step& step, LaneMask lanes, const Values& from);
// The handlers of plain loads and stores. They lie here so that the compiler sees them whole.
void load_registers(Executor& executor, const Step& step, LaneMask lanes);
void store_registers(Executor& executor, const Step& step, LaneMask lanes);
void update(Executor& executor, const Step& step, LaneMask lanes);

WARPSIM_END_TARGET
