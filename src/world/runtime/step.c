/* Advancing a world in time: motion, then instructions. */
#include "world/runtime/runtime.h"

#include <prefab/components.h>
#include <prefab/query.h>

#include <math.h>

/* What it writes is the same on every processor. In ISO C, gcc never fuses arithmetic anyway. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

PFI_INLINE void move_axis(float *position, float *velocity, float acceleration, float drag,
                          float seconds) {
    float speed = *velocity;
    *position += speed * seconds + acceleration * seconds * seconds / 2;
    speed += acceleration * seconds;
    *velocity = drag * seconds > 1 ? 0 : speed - speed * drag * seconds;
}

pf_status pf_world_step(pf_world *world, float seconds) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (!isfinite(seconds) || seconds < 0)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a step's seconds must be finite and not negative");
    pf_query query;
    PFI_TRY(pf_query_begin(&query, world, &(pf_query_desc){.types = {PF_TRANSFORM, PF_MOTION}}));
    while (pf_query_next(&query)) {
        for (size_t row = 0; row < query.count; row++) {
            pf_vec3 *position = &PF_ROW(&query, pf_transform, 0, row)->position;
            pf_motion *motion = PF_ROW(&query, pf_motion, 1, row);
            float drag = motion->drag;
            move_axis(&position->x, &motion->velocity.x, motion->acceleration.x, drag, seconds);
            move_axis(&position->y, &motion->velocity.y, motion->acceleration.y, drag, seconds);
            move_axis(&position->z, &motion->velocity.z, motion->acceleration.z, drag, seconds);
        }
    }
    pfi_schedule_advance(world, seconds);
    return PF_OK;
}

static float against_drag(float amount, float drag) {
    if (amount == 0)
        return 0;
    return drag == 0 ? copysignf(INFINITY, amount) : amount / drag;
}

static pf_vec3 each_against_drag(pf_vec3 amount, float drag) {
    return (pf_vec3){against_drag(amount.x, drag), against_drag(amount.y, drag),
                     against_drag(amount.z, drag)};
}

pf_vec3 pf_terminal_velocity(const pf_motion *motion) {
    return pfi_given(motion, "the motion") ? each_against_drag(motion->acceleration, motion->drag)
                                           : (pf_vec3){0};
}

pf_vec3 pf_stopping_distance(const pf_motion *motion) {
    return pfi_given(motion, "the motion") ? each_against_drag(motion->velocity, motion->drag)
                                           : (pf_vec3){0};
}
