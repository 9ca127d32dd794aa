<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS settings that keep a process on this computer and carry whole camera frames.
  gazegraph's nodes load variants of this file by themselves. Give it to an outside camera driver:
    export FASTRTPS_DEFAULT_PROFILES_FILE=<this file> ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shared_memory</transport_id>
      <type>SHM</type>
      <!-- The default of 512 KiB silently loses most frames. -->
      <segment_size>50331648</segment_size>
      <port_queue_capacity>4096</port_queue_capacity>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <!-- How many ROS processes of this computer are greeted without multicast. -->
      <maxInitialPeersRange>90</maxInitialPeersRange>
      <interfaceWhiteList>
        <address>127.0.0.1</address>
      </interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>

  <participant profile_name="gazegraph" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <builtin>
        <discovery_config>
          <!-- A node that starts later, or a link that returns, is found within a second. -->
          <leaseAnnouncement><sec>1</sec></leaseAnnouncement>
          <leaseDuration><sec>10</sec></leaseDuration>
        </discovery_config>
        <!-- Naming a unicast locator turns the multicast one off. -->
        <metatrafficUnicastLocatorList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
      </builtin>
    </rtps>
  </participant>

  <!-- Without limits of its own, Fast DDS 2.14.6 cuts a history to 400 samples. -->
  <data_writer profile_name="gazegraph_writer" is_default_profile="true">
    <topic>
      <resourceLimitsQos>
        <max_samples>50000</max_samples>
        <max_instances>10</max_instances>
        <max_samples_per_instance>5000</max_samples_per_instance>
        <allocated_samples>4</allocated_samples>
      </resourceLimitsQos>
    </topic>
  </data_writer>
  <data_reader profile_name="gazegraph_reader" is_default_profile="true">
    <topic>
      <resourceLimitsQos>
        <max_samples>50000</max_samples>
        <max_instances>10</max_instances>
        <max_samples_per_instance>5000</max_samples_per_instance>
        <allocated_samples>4</allocated_samples>
      </resourceLimitsQos>
    </topic>
  </data_reader>
</profiles>
