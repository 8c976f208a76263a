/* A roster relates one instance's live objects and its blueprint's nodes, both ways. */
#ifndef PFI_ROSTER_H
#define PFI_ROSTER_H

#include "types/types.h"
#include "world/world.h"

typedef struct pfi_roster {
    const pf_world *world;
    pfi_instance instance;
    pfi_table nodes; /* with a binding: its entries, by handle */
} pfi_roster;

/* It borrows the instance's binding. Free it after a failure too. */
pf_status pfi_roster_init(pfi_roster *roster, const pf_world *world, pfi_instance instance);
/* The same, with an error unless `root` is the live root of an instance. */
pf_status pfi_roster_of(pfi_roster *roster, const pf_world *world, pf_object root);
void pfi_roster_free(pfi_roster *roster);

/* Null if it is gone, and for PFI_NO_NODE. */
pf_object pfi_roster_object(const pfi_roster *roster, uint32_t node);
/* PFI_NO_NODE for an object that is none of the prefab's. */
uint32_t pfi_roster_node(const pfi_roster *roster, pf_object object);
/* Whether the node's object is alive, and a child of its parent's. */
bool pfi_roster_in_place(const pfi_roster *roster, uint32_t node);
/* Whether those of the live node's children that are in place are in the prefab's order. */
bool pfi_roster_in_order(const pfi_roster *roster, uint32_t node);

/* For pfi_value_matches(live value, prototype's value). A stale reference counts as null. */
pfi_ref_rule pfi_roster_rule(const pfi_roster *roster);
/* Copies a prototype's values into the world, with references to the roster's objects. */
pfi_copy pfi_roster_copier(const pfi_roster *roster, pf_world *world);

#endif
